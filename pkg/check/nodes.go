package check

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/aicr-toolkit/aicr/pkg/internal/vocab/probing"
	"github.com/aicr-toolkit/aicr/pkg/recipe"
	"github.com/aicr-toolkit/aicr/pkg/snapshot"
)

// NodeState is how a GPU node stands.
type NodeState string

// The states.
const (
	NodeHealthy NodeState = "healthy"
	NodeSick    NodeState = "sick"
	// NodeOutOfService is cordoned, opted out or in planned work, and has no fault.
	NodeOutOfService NodeState = "out-of-service"
)

// Node is the state of one GPU node or, where the snapshot has no names, of Count alike ones.
type Node struct {
	Name    string    `json:"name"`
	State   NodeState `json:"state"`
	Reasons []string  `json:"reasons"`
	Count   int       `json:"count,omitempty"`
}

// nodeHealth is the state of all of a snapshot's nodes.
type nodeHealth struct {
	// known is false if the nodes were not listed, or were only imported.
	known bool
	gpu   []judgedNodes
	count map[NodeState]int
	// untroubled counts GPU nodes; troubled and down count any, those that a selector left out too.
	untroubled, troubled, down int
	othersDown                 []snapshot.NodeHealth // without GPUs
	// unseenClaims is set if some nodes may hand out their GPUs by claim, and the snapshot does not tell.
	unseenClaims bool
}

// judgedNodes are a number of GPU nodes with one state, for the same reasons.
type judgedNodes struct {
	state   NodeState
	reasons []reason
	count   int
	names   []string
	// offerTooFew is set if a reason is that they are not ready or that GPUs are not allocatable.
	offerTooFew bool
}

// A reason is why a node has its state, with the step that would mend it.
type reason struct{ text, next string }

func assess(r *recipe.Recipe, s *snapshot.Snapshot) *nodeHealth {
	nodes := s.NodeHealth()
	h := &nodeHealth{
		known: s.State(snapshot.ListNodes) == snapshot.Listed && (!s.Metadata.Imported || len(s.LiveNodes) > 0),
		count: map[NodeState]int{}, untroubled: snapshot.CountUntroubled(nodes),
		troubled: s.Metadata.LeftOutDown, down: s.Metadata.LeftOutDown,
	}
	claims := s.State(snapshot.ClaimedGPUs().Key())
	mayClaim := probing.OffersGPUs(r) && (claims == snapshot.Forbidden || claims == snapshot.NotCollected) && withoutDevicePlugin(r)
	for _, n := range nodes {
		if n.Troubled() {
			h.troubled += n.Count
		}
		if n.NotReady {
			h.down += n.Count
		}
		if !n.GPU {
			if n.NotReady {
				h.othersDown = append(h.othersDown, n)
			}
			continue
		}
		if mayClaim && n.Allocatable == 0 {
			n.ByClaim, n.Expected, h.unseenClaims = true, 0, true
		}
		judged := judgeNodeHealth(n)
		h.gpu = append(h.gpu, judged)
		h.count[judged.state] += n.Count
	}
	return h
}

func withoutDevicePlugin(r *recipe.Recipe) bool {
	operator := r.Component(gpuOperator)
	return operator == nil || switchedOff(operator.Values, "devicePlugin.enabled")
}

func judgeNodeHealth(n snapshot.NodeHealth) judgedNodes {
	out := judgedNodes{state: NodeSick, count: n.Count, names: n.Names}
	paused := len(n.Pauses) > 0
	if n.NotReady && !n.Cordoned && !paused {
		out.reasons = append(out.reasons, reason{"not ready", "See the node and its kubelet; cordon it while it is in repair."})
	}
	// A node that is off, or whose device plugin was stopped on purpose, offers none.
	const seePlugin = "See the device plugin's log, and nvidia-smi and dmesg on the node."
	switch stopped := n.Allocatable == 0 && (paused || n.NotReady); {
	case stopped:
	case n.Expected > 0:
		out.reasons = append(out.reasons, reason{fmt.Sprintf("%d of %d GPUs allocatable", n.Allocatable, n.Expected), seePlugin})
	case n.Allocatable == 0 && !n.ByClaim:
		out.reasons = append(out.reasons, reason{"no GPU is allocatable", seePlugin})
	}
	out.offerTooFew = len(out.reasons) > 0

	if n.PeersHave > 0 {
		out.reasons = append(out.reasons, reason{
			fmt.Sprintf("has %s, and peers of its instance type have %d", plural(n.Has, "GPU"), n.PeersHave),
			"A GPU may have fallen off the bus: see lspci and dmesg on the node.",
		})
	}
	for _, fault := range n.Faults {
		out.reasons = append(out.reasons, faultReason(fault))
	}
	isSick := len(out.reasons) > 0

	if n.Cordoned {
		out.reasons = append(out.reasons, reason{text: "cordoned"})
	}
	for _, pause := range n.Pauses {
		out.reasons = append(out.reasons, reason{text: pauseText(pause)})
	}
	switch {
	case len(out.reasons) == 0:
		out.state = NodeHealthy
	case !isSick:
		out.state = NodeOutOfService
	}
	if n.NotReady && (n.Cordoned || paused) {
		out.reasons = append(out.reasons, reason{text: "not ready"})
	}
	return out
}

func faultReason(fault string) reason {
	switch fault {
	case snapshot.FaultDriverUpgrade:
		return reason{"its driver upgrade failed (upgrade-failed)", "See the driver pod on the node, then label it nvidia.com/gpu-driver-upgrade-state=upgrade-required."}
	case snapshot.FaultMIGChange:
		return reason{"its MIG change failed", "See the log of nvidia-mig-manager on the node, and its label nvidia.com/mig.config."}
	case snapshot.FaultQuarantined:
		return reason{"NVSentinel has quarantined it", "See the node's annotation quarantineHealthEvent."}
	case snapshot.FaultReported:
		return reason{"it is labelled faulty for the cloud", "See the node's labels, and the cloud's console."}
	}
	if strings.ToLower(fault) == fault && !strings.HasPrefix(fault, "masked-") { // a condition's type has capitals
		return reason{"has the fault " + fault, "See the node's labels and taints, and that fault in platforms.yaml."}
	}
	return reason{"has the fault condition " + fault, "'kubectl describe node' has the condition's message."}
}

func pauseText(pause string) string {
	return cmp.Or(map[string]string{
		snapshot.PauseOptedOut:      "opted out of the GPU operator's operands",
		snapshot.PauseVirtual:       "serves virtual machines",
		snapshot.PauseDriverUpgrade: "in a driver upgrade",
		snapshot.PauseMIGChange:     "in a MIG change",
		snapshot.PauseMaintenance:   "in the cloud's maintenance",
		snapshot.PauseJoining:       "still joining the cluster",
		snapshot.PauseLeaving:       "being removed",
	}[pause], pause)
}

func (n judgedNodes) texts() []string {
	texts := []string{}
	for _, r := range n.reasons {
		texts = append(texts, r.text)
	}
	return texts
}

// String is the finding: "gpu-3 is sick: 7 of 8 GPUs allocatable".
func (n judgedNodes) String() string {
	return subject(n.count, n.names, "GPU node") + " " + strings.ReplaceAll(string(n.state), "-", " ") + ": " + strings.Join(n.texts(), ", ")
}

// subject is "a is", "3 nodes (a, b, c) are" or "3 nodes are".
func subject(count int, names []string, thing string) string {
	switch {
	case count == 1 && len(names) == 1:
		return thing + " " + names[0] + " is"
	case count == 1:
		return "1 " + thing + " is"
	case len(names) == 0:
		return plural(count, thing) + " are"
	}
	return fmt.Sprintf("%s (%s) are", plural(count, thing), nodeNames(names))
}

// alike returns the nodes in one state, with those that have the same reasons put together.
func (h *nodeHealth) alike(state NodeState) []judgedNodes {
	var all []judgedNodes
	places := map[string]int{}
	for _, n := range h.gpu {
		if n.state != state {
			continue
		}
		key := strings.Join(n.texts(), "\n")
		if i, seen := places[key]; seen {
			all[i].count += n.count
			all[i].names = append(all[i].names, n.names...)
			continue
		}
		places[key] = len(all)
		n.names = slices.Clone(n.names)
		all = append(all, n)
	}
	return all
}

// nodes lists each GPU node, the worst first.
func (h *nodeHealth) nodes() []Node {
	var all []Node
	for _, n := range h.gpu {
		reasons := n.texts()
		if len(n.names) == 0 {
			all = append(all, Node{State: n.state, Reasons: reasons, Count: n.count})
		}
		for _, name := range n.names {
			all = append(all, Node{Name: name, State: n.state, Reasons: reasons})
		}
	}
	order := []NodeState{NodeSick, NodeOutOfService, NodeHealthy}
	slices.SortStableFunc(all, func(a, b Node) int {
		return cmp.Or(slices.Index(order, a.State)-slices.Index(order, b.State), strings.Compare(a.Name, b.Name))
	})
	return all
}
