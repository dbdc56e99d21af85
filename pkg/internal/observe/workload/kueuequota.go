package workload

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/aicr-toolkit/aicr/pkg/internal/vocab/scheduling"
	"github.com/aicr-toolkit/aicr/pkg/snapshot"
)

// kueueQueue is a ClusterQueue or a Cohort: one node of the tree in which Kueue lends quota.
type kueueQueue struct {
	Groups     []resourceGroup `yaml:"resourceGroups"`
	Cohort     string          `yaml:"cohortName"`
	OldCohort  string          `yaml:"cohort"` // v1beta1
	Parent     string          `yaml:"parentName"`
	Namespaces *labelSelector  `yaml:"namespaceSelector"`
	Strategy   string          `yaml:"queueingStrategy"`
	Stop       string          `yaml:"stopPolicy"`
	Checks     []string        `yaml:"admissionChecks"`
	CheckRules *struct{}       `yaml:"admissionChecksStrategy"`
	Fungible   struct {
		WhenCanBorrow string `yaml:"whenCanBorrow"`
	} `yaml:"flavorFungibility"`
	Preemption struct {
		Within  string `yaml:"withinClusterQueue"`
		Reclaim string `yaml:"reclaimWithinCohort"`
	} `yaml:"preemption"`

	object   snapshot.Object
	parent   *kueueQueue
	children []*kueueQueue
	// reserved is what running work holds of a ClusterQueue, and given what the run's workloads do.
	reserved, given map[flavored]int64
}

type resourceGroup struct {
	Covered []string `yaml:"coveredResources"`
	Flavors []struct {
		Name   string        `yaml:"name"`
		Quotas []flavorQuota `yaml:"resources"`
	} `yaml:"flavors"`
}

type flavorQuota struct {
	Name      string `yaml:"name"`
	Nominal   text   `yaml:"nominalQuota"`
	Borrowing text   `yaml:"borrowingLimit"`
	Lending   text   `yaml:"lendingLimit"`
}

// flavored is a resource of one flavor.
type flavored struct{ flavor, resource string }

// maxCohorts bounds the depth of the tree, and so the time that its sums take.
const maxCohorts = 1000

// kueueTree is the ClusterQueues by name. It is not sound if one of them, or a Cohort, cannot be read, or if the cohorts loop.
type kueueTree struct {
	queues map[string]*kueueQueue
	sound  bool
}

func newKueueTree(queues, cohorts []snapshot.Object) *kueueTree {
	t := &kueueTree{queues: map[string]*kueueQueue{}, sound: true}
	var all []*kueueQueue
	parents := map[string]*kueueQueue{}
	for i, o := range slices.Concat(queues, cohorts) {
		q := &kueueQueue{object: o, reserved: reservations(o), given: map[flavored]int64{}}
		if !decodeSpec(o, 1, q) {
			t.sound = false
		}
		if all = append(all, q); i < len(queues) {
			t.queues[o.Name] = q
		} else {
			parents[o.Name] = q
		}
	}
	for _, q := range all {
		name := cmp.Or(q.Cohort, q.OldCohort, q.Parent)
		if name == "" {
			continue
		}
		if parents[name] == nil {
			parents[name] = &kueueQueue{} // a cohort needs no object
		}
		if parents[name].root() == q || len(cohorts) > maxCohorts {
			t.sound = false
			continue
		}
		q.parent = parents[name]
		q.parent.children = append(q.parent.children, q)
	}
	return t
}

func reservations(o snapshot.Object) map[flavored]int64 {
	const list = "status.flavorsReservation"
	held := map[flavored]int64{}
	for i, flavor := range scheduling.Column(o, list, "name") {
		resources := fmt.Sprintf("%s.%d.resources", list, i)
		for j, name := range scheduling.Column(o, resources, "name") {
			held[flavored{flavor, name}], _ = amountOf(name, o.Fields[fmt.Sprintf("%s.%d.total", resources, j)])
		}
	}
	return held
}

func (q *kueueQueue) root() *kueueQueue {
	for q.parent != nil {
		q = q.parent
	}
	return q
}

// quota returns a node's own quota, and how much it may borrow and lend. No limit is Endless.
func (q *kueueQueue) quota(of flavored) (nominal, borrowing, lending int64) {
	var found flavorQuota
	for _, group := range q.Groups {
		for _, flavor := range group.Flavors {
			for _, quota := range flavor.Quotas {
				if flavor.Name == of.flavor && quota.Name == of.resource {
					found = quota
				}
			}
		}
	}
	amount := func(t text, fallback int64) int64 {
		if n, ok := amountOf(of.resource, t.value); ok {
			return n
		}
		return fallback
	}
	return amount(found.Nominal, 0), amount(found.Borrowing, scheduling.Endless), amount(found.Lending, scheduling.Endless)
}

// usage says what counts as taken of a node.
type usage func(*kueueQueue, flavored) int64

func noUse(*kueueQueue, flavored) int64           { return 0 }
func runningUse(q *kueueQueue, of flavored) int64 { return q.reserved[of] }
func allUse(q *kueueQueue, of flavored) int64     { return scheduling.Plus(q.reserved[of], q.given[of]) }

// balance returns what a node has with all that its children lend it, how much of that it
// does not lend, and what is in use. A child's use counts only past what the child keeps.
func (q *kueueQueue) balance(of flavored, use usage) (total, kept, used int64) {
	total, _, lending := q.quota(of)
	used = use(q, of)
	for _, child := range q.children {
		has, keeps, uses := child.balance(of, use)
		total, used = scheduling.Plus(total, has-keeps), scheduling.Plus(used, max(0, uses-keeps))
	}
	return total, max(0, total-lending), used
}

// available is how much more a node can take, borrowing included.
func (q *kueueQueue) available(of flavored, use usage) int64 {
	total, kept, used := q.balance(of, use)
	if q.parent == nil {
		return total - used
	}
	_, borrowing, _ := q.quota(of)
	lentAndUnused := total - kept - max(0, used-kept)
	return max(0, kept-used) + min(q.parent.available(of, use), lentAndUnused+borrowing)
}
