package main

import (
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path/filepath"

	"github.com/aicr-toolkit/aicr/pkg/snapshot"
	"github.com/aicr-toolkit/aicr/tools/testbed"
)

// scale works offline, on a real snapshot of 4 GPU nodes that is multiplied.
func (b *bench) scale() ([]figure, error) {
	if err := b.grow(4); err != nil {
		return nil, err
	}
	if _, err := b.command("aicr snapshot -r " + recipeName + " -o snapshot-4.yaml"); err != nil {
		return nil, err
	}
	var tasks []task
	for _, nodes := range []int{5000, 500} {
		file, out := fmt.Sprintf("snapshot-%d.yaml", nodes), fmt.Sprintf("out-%d", nodes)
		if err := multiply(b.path("snapshot-4.yaml"), b.path(file), nodes); err != nil {
			return nil, err
		}
		tasks = append(tasks, b.task(validate+"--no-cluster -s "+file+" --emit-attestation "+out, verify+out+"/summary-bundle"))
	}
	u, err := b.compare(tasks...)
	if err != nil {
		return nil, err
	}
	size, err := folderSize(b.path("out-5000"))
	return []figure{
		ratio("offline, 5,000 nodes / 500 nodes", u[0], u[1], 12),
		amount("  peak memory", u[0].peak, 500, miB),
		amount("  size of the evidence", size, 1000, kB),
	}, err
}

// multiply writes a snapshot with that many GPU nodes, each of which has the
// pods that one of the original's has.
func multiply(from, to string, nodes int) error {
	data, err := os.ReadFile(from)
	if err != nil {
		return err
	}
	s, err := snapshot.Parse(from, data)
	if err != nil {
		return err
	}
	if len(s.GPUNodes()) != 1 || !s.Nodes[0].GPU {
		return fmt.Errorf("%s does not start with the one group of GPU nodes", from)
	}
	group := &s.Nodes[0]
	added := nodes - group.Count
	for i := group.Count; i < nodes; i++ {
		node := group.Members[0]
		node.Name, node.Labels = testbed.GPUNode(i), maps.Clone(node.Labels)
		node.Labels["kubernetes.io/hostname"] = node.Name
		group.Members = append(group.Members, node)
	}
	group.Count = nodes
	for i := range s.Workloads {
		if w := &s.Workloads[i]; w.Kind == "DaemonSet" && len(w.Pods) > 0 {
			w.Desired, w.Ready, w.Pods[0].Count = w.Desired+added, w.Ready+added, w.Pods[0].Count+added
		}
	}
	if data, err = s.Marshal(); err != nil {
		return err
	}
	return os.WriteFile(to, data, 0o644)
}

func folderSize(dir string) (size int64, err error) {
	err = filepath.Walk(dir, func(_ string, info fs.FileInfo, err error) error {
		if err == nil && !info.IsDir() {
			size += info.Size()
		}
		return err
	})
	return size, err
}
