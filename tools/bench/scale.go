package main

import (
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"strings"

	"github.com/aicr-toolkit/aicr/pkg/snapshot"
	"github.com/aicr-toolkit/aicr/tools/testbed"
)

const smallSnapshot = "snapshot-4.yaml"

func (b *bench) takeSmallSnapshot() error {
	if err := b.grow(4); err != nil {
		return err
	}
	_, err := b.command("aicr snapshot -r " + recipeName + " -o " + smallSnapshot)
	return err
}

// scale works offline, on a real snapshot of 4 GPU nodes that is multiplied.
func (b *bench) scale() ([]figure, error) {
	if err := b.takeSmallSnapshot(); err != nil {
		return nil, err
	}
	unlike, err := b.scaleUnlike()
	if err != nil {
		return nil, err
	}
	alike, err := b.scaleAlike()
	return append(unlike, alike...), err
}

// scaleUnlike times no decryption of the key, which takes as long at any size
// and would hide the growth. Validate writes its evidence unsigned, and verify
// reads a copy that was signed beforehand.
func (b *bench) scaleUnlike() ([]figure, error) {
	var tasks []task
	for _, nodes := range []int{5000, 500} {
		name := fmt.Sprintf("unlike-%d", nodes)
		if err := b.writeSnapshot(name, nodes, unlikeNodes); err != nil {
			return nil, err
		}
		if _, err := b.command(validateOffline(name) + withKey + "--emit-attestation " + name); err != nil {
			return nil, err
		}
		tasks = append(tasks, b.task(validateOffline(name)+"--emit-attestation "+name+"-unsigned", verify+name+"/summary-bundle"))
	}
	u, err := b.compare(tasks...)
	if err != nil {
		return nil, err
	}
	size, err := folderSize(b.path("unlike-5000"))
	return []figure{
		ratio("offline, no two alike, 5,000 nodes / 500", u[0], u[1], 12),
		unlimited("  peak memory", u[0].peak, miB),
		unlimited("  size of the evidence", size, kB),
	}, err
}

func (b *bench) scaleAlike() ([]figure, error) {
	const name = "alike-5000"
	if err := b.writeSnapshot(name, 5000, alikeNodes); err != nil {
		return nil, err
	}
	u, err := b.compare(b.task(validateOffline(name)+withKey+"--emit-attestation "+name, verify+name+"/summary-bundle"))
	if err != nil {
		return nil, err
	}
	size, err := folderSize(b.path(name))
	return []figure{
		amount("offline, 5,000 alike nodes: peak memory", u[0].peak, 500, miB),
		amount("  size of the evidence", size, 1000, kB),
	}, err
}

func validateOffline(name string) string { return validate + "--no-cluster -s " + name + ".yaml " }

// A multiplier makes that many nodes in the image of a group's first.
type multiplier func(model snapshot.NodeGroup, nodes int) []snapshot.NodeGroup

// writeSnapshot writes one with that many GPU nodes, each of which has the pods
// that one of the small snapshot's has.
func (b *bench) writeSnapshot(name string, nodes int, multiply multiplier) error {
	data, err := os.ReadFile(b.path(smallSnapshot))
	if err != nil {
		return err
	}
	s, err := snapshot.Parse(smallSnapshot, data)
	if err != nil {
		return err
	}
	if len(s.GPUNodes()) != 1 || !s.Nodes[0].GPU {
		return fmt.Errorf("%s does not start with the one group of GPU nodes", smallSnapshot)
	}
	added := nodes - s.Nodes[0].Count
	s.Nodes = append(multiply(s.Nodes[0], nodes), s.Nodes[1:]...)
	for i := range s.Workloads {
		w := &s.Workloads[i]
		if w.Kind == "DaemonSet" && len(w.Pods) > 0 {
			w.Desired += added
			w.Ready += added
			w.Pods[0].Count += added
		}
	}
	data, err = s.Marshal()
	if err != nil {
		return err
	}
	return os.WriteFile(b.path(name+".yaml"), data, 0o644)
}

func alikeNodes(model snapshot.NodeGroup, nodes int) []snapshot.NodeGroup {
	group := model
	group.Count, group.Members = nodes, nil
	for i := range nodes {
		group.Members = append(group.Members, renamed(model.Members[0], i))
	}
	return []snapshot.NodeGroup{group}
}

// unlikeNodes gives each node a kernel build of its own. That is published, and
// the recipe has a constraint on it, which each still meets.
func unlikeNodes(model snapshot.NodeGroup, nodes int) []snapshot.NodeGroup {
	release, _, _ := strings.Cut(model.Kernel, "-")
	var groups []snapshot.NodeGroup
	for i := range nodes {
		node := renamed(model.Members[0], i)
		group := model
		group.Kernel = fmt.Sprintf("%s-%d-generic", release, 1000+i)
		// A group has the labels that its members share, so a lone member has none of its own.
		group.Labels = maps.Clone(model.Labels)
		maps.Copy(group.Labels, node.Labels)
		node.Labels = nil
		group.Count, group.Members = 1, []snapshot.Node{node}
		groups = append(groups, group)
	}
	return groups
}

func renamed(node snapshot.Node, index int) snapshot.Node {
	node.Name, node.Labels = testbed.GPUNode(index), maps.Clone(node.Labels)
	node.Labels["kubernetes.io/hostname"] = node.Name
	return node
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
