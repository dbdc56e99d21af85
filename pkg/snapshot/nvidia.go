package snapshot

import (
	"cmp"
	"maps"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"time"

	"go.yaml.in/yaml/v3"

	"github.com/aicr-toolkit/aicr/pkg/internal/base/yamldoc"
	"github.com/aicr-toolkit/aicr/pkg/recipe"
)

// nvidiaFile is a snapshot of NVIDIA/aicr.
type nvidiaFile struct {
	Metadata     map[string]string `yaml:"metadata"`
	Measurements []struct {
		Type     string `yaml:"type"`
		Subtypes []struct {
			Subtype string            `yaml:"subtype"`
			Data    map[string]string `yaml:"data"`
		} `yaml:"subtypes"`
	} `yaml:"measurements"`
}

func isNVIDIAVersion(version string) bool {
	group, _, _ := strings.Cut(version, "/")
	return slices.Contains([]string{"", "eidos.nvidia.com", "aicr.nvidia.com", "aicr.run"}, group)
}

func parseNVIDIA(name string, root *yaml.Node) (*Snapshot, error) {
	var f nvidiaFile
	if err := yamldoc.Decode(name, root, &f); err != nil {
		return nil, err
	}
	m := measurements{}
	for _, measurement := range f.Measurements {
		for _, sub := range measurement.Subtypes {
			for key, value := range sub.Data {
				m[measurement.Type+"."+sub.Subtype+"."+key] = value
			}
		}
	}
	if len(m) == 0 {
		return nil, yamldoc.Errorf(name, root.Line, "it has no measurements; take the snapshot again")
	}
	s := &Snapshot{
		Metadata:     Metadata{Imported: true},
		Server:       Server{Version: m["K8s.server.version"], Platform: m["K8s.server.platform"]},
		Nodes:        m.nodes(cmp.Or(m["K8s.node.source-node"], f.Metadata["source-node"])),
		Measurements: m,
		Lists:        map[string]List{},
	}
	if stamp := f.Metadata["timestamp"]; stamp != "" {
		at, err := time.Parse(time.RFC3339, stamp)
		if err != nil {
			return nil, yamldoc.Errorf(name, yamldoc.Get(root, "metadata", "timestamp").Line,
				"the timestamp %q is not of the form 2026-01-31T12:00:00Z", stamp)
		}
		s.Metadata.CapturedAt = at.UTC()
	}
	for _, key := range builtinLists() {
		s.Lists[key] = List{State: NotCollected}
	}
	s.Lists[ListNodes] = List{State: Listed}
	s.Recognise(nil)
	return s, nil
}

// measurements maps Type.subtype.key to a value.
type measurements map[string]string

// labelled is one value of a node label, with the nodes that have it.
type labelled struct {
	value string
	names []string // the first of them
	count int
}

var moreNodes = regexp.MustCompile(` \(\+(\d{1,6}) more\)$`)

// label reads "value|node1,node2 (+3 more)" from the label's key or, where
// nodes disagree, from the keys that end in each value.
func (m measurements) label(key string) []labelled {
	var found []labelled
	key = "NodeTopology.label." + key
	for _, path := range slices.Sorted(maps.Keys(m)) {
		value, nodes, _ := strings.Cut(m[path], "|")
		if path != key && path != key+"."+value {
			continue
		}
		l := labelled{value: value, names: strings.Split(moreNodes.ReplaceAllString(nodes, ""), ",")}
		if more := moreNodes.FindStringSubmatch(nodes); more != nil {
			l.count, _ = strconv.Atoi(more[1])
		}
		l.count += len(l.names)
		found = append(found, l)
	}
	return found
}

// nodes rebuilds the groups. The OS and the kernel were read on the source
// node alone, so they stand for the GPU nodes only if it can be one of them.
func (m measurements) nodes(sourceNode string) []NodeGroup {
	source := m.sourceGroup()
	products := m.label(LabelProduct)
	if len(products) == 0 && source.GPU {
		products = []labelled{{value: cmp.Or(m["GPU.smi.gpu.model"], m["GPU.hardware.model"]), count: 1}}
	}
	sourceIsGPU := source.GPU || slices.ContainsFunc(products, func(p labelled) bool { return slices.Contains(p.names, sourceNode) })

	var groups []NodeGroup
	for _, p := range products {
		g := NodeGroup{NodeFacts: NodeFacts{Service: source.Service}, Labels: map[string]string{}}
		if sourceIsGPU {
			g.NodeFacts, g.Labels = source.NodeFacts, maps.Clone(source.Labels)
		}
		g.Count, g.GPU, g.Labels[LabelProduct] = p.count, true, p.value
		for _, key := range publishedLabels() {
			if values := m.label(key); len(values) == 1 && g.Labels[key] == "" {
				g.Labels[key] = values[0].value
			}
		}
		maps.DeleteFunc(g.Labels, func(_, value string) bool { return value == "" })
		groups = append(groups, g)
	}
	total, _ := strconv.Atoi(m["NodeTopology.summary.node-count"])
	if rest := min(max(total, 1), maxCount) - Count(groups); rest > 0 {
		groups = append(groups, NodeGroup{Count: rest, NodeFacts: NodeFacts{Service: source.Service}})
	}
	return groups
}

func (m measurements) sourceGroup() NodeGroup {
	count := cmp.Or(m["GPU.smi.gpu-count"], m["GPU.hardware.gpu-count"])
	g := NodeGroup{
		NodeFacts: NodeFacts{
			Service: cmp.Or(importedService(m["K8s.node.provider"]), importedService(providerOf(m["K8s.node.provider-id"]))),
			GPU: m["GPU.hardware.gpu-present"] == "true" || count != "" && count != "0" ||
				cmp.Or(m["GPU.smi.gpu.model"], m["GPU.hardware.model"]) != "",
			OSImage: cmp.Or(m["K8s.node.os-image"], m["OS.release.PRETTY_NAME"]),
			Kernel:  cmp.Or(m["OS.sysctl./proc/sys/kernel/osrelease"], m["K8s.node.kernel-version"]),
			Kubelet: m["K8s.node.kubelet-version"],
		},
		Labels: map[string]string{
			labelOSID: m["OS.release.ID"], labelOSVersion: m["OS.release.VERSION_ID"], labelOS: m["K8s.node.operating-system"],
			LabelDriver: m["GPU.smi.driver"], labelCUDA: m["GPU.smi.cuda-version"], LabelGPUCount: count,
		},
	}
	g.Simulated = m["K8s.node.provider"] == "kwok" || strings.Contains(g.Kubelet, "kwok") || g.Kubelet == "fake" ||
		slices.ContainsFunc(m.label("type"), func(l labelled) bool { return l.value == "kwok" })
	if name := m["K8s.node.container-runtime-name"]; name != "" {
		g.Runtime = name + "://" + m["K8s.node.container-runtime-version"]
	}
	return g
}

// importedService takes the word of NVIDIA/aicr, to which a cloud is its managed service.
func importedService(provider string) string {
	provider = strings.ToLower(provider)
	service := cmp.Or(map[string]string{"aws": "eks", "gce": "gke", "azure": "aks", "oci": "oke", "ocid1": "oke", "linode": "lke"}[provider], provider)
	if !slices.ContainsFunc(recipe.EmbeddedPlatforms().Services, func(known recipe.Service) bool { return known.Name == service }) {
		return ""
	}
	return service
}
