package snapshot_test

import (
	"maps"
	"reflect"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"

	"github.com/aicr-toolkit/aicr/pkg/recipe"
	"github.com/aicr-toolkit/aicr/pkg/snapshot"
)

const secret = "hushcorp"

// fill gives every exported field a value, and every list and map one item.
func fill(v reflect.Value) {
	switch v.Kind() {
	case reflect.Pointer:
		v.Set(reflect.New(v.Type().Elem()))
		fill(v.Elem())
	case reflect.Struct:
		if v.Type() == reflect.TypeFor[time.Time]() {
			v.Set(reflect.ValueOf(time.Unix(7, 0)))
		}
		for field, value := range v.Fields() {
			if field.IsExported() {
				fill(value)
			}
		}
	case reflect.Slice:
		v.Set(reflect.MakeSlice(v.Type(), 1, 1))
		fill(v.Index(0))
	case reflect.Map:
		item := reflect.New(v.Type().Elem()).Elem()
		fill(item)
		v.Set(reflect.MakeMap(v.Type()))
		v.SetMapIndex(reflect.ValueOf(secret), item)
	case reflect.String:
		v.SetString(secret)
	case reflect.Bool:
		v.SetBool(true)
	case reflect.Float64:
		v.SetFloat(7)
	default:
		v.SetInt(7) // it panics for a kind that this test must learn
	}
}

// survey notes, as "Type.Field", each field that has a value, and whether the secret is in it.
func survey(v reflect.Value, name string, found map[string]bool) {
	switch {
	case v.IsZero():
	case v.Kind() == reflect.Pointer:
		survey(v.Elem(), name, found)
	case v.Kind() == reflect.Struct && v.Type() != reflect.TypeFor[time.Time]():
		for field, value := range v.Fields() {
			survey(value, v.Type().Name()+"."+field.Name, found)
		}
	case v.Kind() == reflect.Slice:
		for _, item := range v.Seq2() {
			survey(item, name, found)
		}
	case v.Kind() == reflect.Map:
		for key, item := range v.Seq2() {
			survey(key, name, found)
			survey(item, name, found)
		}
	default:
		found[name] = found[name] || v.Kind() == reflect.String && strings.Contains(v.String(), secret)
	}
}

// everything is a filled snapshot, with just enough changed that a recipe asks for a part of each list.
func everything() (*snapshot.Snapshot, *recipe.Recipe, snapshot.Needs) {
	s, r, needs := &snapshot.Snapshot{}, oneComponent(), thingNeeds()
	fill(reflect.ValueOf(s).Elem())
	r.Constraints = []recipe.Constraint{{Name: "OS.kmod.nvidia", Value: "true"}, {Name: "K8s.node.label.pool", Value: "a"}}
	r.Rules = []recipe.Rule{{Name: "example.com/" + secret}}
	own := snapshot.NewRuleRecord(r.Rules[0])
	s.Rules[0].Name, s.Rules[0].Reads, s.Rules[0].State = own.Name, own.Reads, snapshot.Listed
	install := snapshot.NewInstall(r.Components[0])
	s.Installs[0].Component, s.Installs[0].Against = install.Component, install.Against
	s.NodeLabels["pool"] = s.NodeLabels[secret]
	r.Validation.Deployment = &recipe.Phase{Checks: []string{"mnnvl-topology", "ray-operator"}}
	needs.APIs = []string{"things.example"}

	s.Namespaces["web"], s.Measurements["OS.kmod.nvidia"], s.APIs["things.example"] = secret, secret, s.APIs[secret]
	s.Nodes[0].Labels[snapshot.LabelProduct] = secret
	w := &s.Workloads[0]
	w.Kind, w.Namespace, w.Labels["app"] = "Deployment", "web", "web"
	things := s.Lists[secret]
	things.State, things.Kept = snapshot.Listed, []string{"spec"}
	things.Objects[0].Namespace, things.Objects[0].Fields["spec.on"] = "web", secret
	s.Lists["things.example"] = things

	run := s.Probes.AllReduce[secret]
	run.Digest, w.Pods[0].Containers[0].Digest, s.Preflight.Files[0].Digest = someDigest, someDigest, someDigest
	s.Probes.AllReduce[secret] = run
	return s, r, needs
}

// chosen are the fields that may leave the machine. To add one is to publish it.
var chosen = map[string]string{
	"Snapshot":      "Namespaces APIs Measurements Lists NodeLabels",
	"Metadata":      "CapturedAt Imported Unconfirmed Masked NodeSelector LeftOut LeftOutDown Revision",
	"Platform":      "Aliases Systems",
	"RuleRecord":    "Name Reads State",
	"RuleGroup":     "Values Unread Count",
	"LabelValue":    "Value Unset Count",
	"Install":       "Component Against HelmRecords Managers",
	"Release":       "By Name Chart Version Doubt Changed Missing Added",
	"Mirror":        "From To",
	"NodeSigns":     "Count Expected Has PeersHave ByClaim Faults Pauses",
	"Server":        "Version Platform",
	"NodeGroup":     "Count Labels",
	"NodeFacts":     "Service Accelerator GPU GPUs NotReady Cordoned Simulated OSID OSVersion OSImage Kernel Kubelet Runtime",
	"Workload":      "Kind Namespace Name Labels Desired Ready Outdated Unobserved Rolling MaxUnavailable Stalled Paused Missing InitImages Images Flags ConfigMaps",
	"PodGroup":      "Count Phase Problem Unready Restarting NodeTroubled",
	"Container":     "Image Digest",
	"List":          "State Kept",
	"Object":        "Name Namespace Fields",
	"Topology":      "Levels SharedClaims",
	"Cliques":       "Count Nodes",
	"Preflight":     "NoCluster RayFloor",
	"WorkloadFile":  "Path Digest",
	"Gang":          "Kind Name Line Scheduler Members Resources TakeTurns",
	"Note":          "Rule Line Term Value",
	"PodSet":        "Line Count Requests Slots Barred Short",
	"Limit":         "Kind Name Line Max Used Asks Earlier Grows",
	"Spare":         "AtMost Largest",
	"Room":          "Trials Placed AtMost WhenIdle Level LargestDomain",
	"GroupRoom":     "Group Nodes Free",
	"Probes":        "Attempts Exporter Prometheus CustomMetrics Controllers Gangs AllReduce",
	"Attempt":       "Obstacle Custom",
	"Coverage":      "Used NotReady Cordoned Tainted NoGPU Busy Divided Unlike Unselected",
	"SMIGroup":      "Count Obstacle LabelProduct LabelCount LabelDriver OneShare AskedGPUs AskedSlices Models Driver GPUs MIGSlices",
	"DRAClaim":      "Channel Offered Allocated Visible",
	"Isolation":     "ByClaim Holder Bystander",
	"PodScaling":    "MetricHasData ScaledUp ScaledDown GPUPods",
	"NodeScaling":   "Autoscaler Declined NodeAdded Vacated NodeTaken NodeRemoved",
	"Route":         "Accepted Answered",
	"GangTrial":     "Cliques",
	"GangPods":      "Size Bound Running Refused Cliques",
	"AllReduce":     "Imported Digest Template Nodes GPUsPerNode InstanceType Hosts Ranks Models Groups UnlikeRuns DataType Operation Bytes BusBandwidth InPlace Average CutShort Unchecked Wrong",
	"Transports":    "Net Socket MNNVL NVLS",
	"InferenceLoad": "Given Model Concurrency Requests Failed Tokens Estimated TokensPerSecond TTFTP99",
}

// unmasked are the texts that only ever hold words of aicr, of the catalog or of Kubernetes.
const unmasked = `Snapshot.APIs Release.Changed Release.Missing RuleRecord.Name RuleGroup.Values RuleGroup.Unread Workload.Flags
Preflight.RayFloor Gang.Kind Note.Rule Note.Term PodSet.Barred Limit.Kind`

func TestOnlyTheChosenFieldsArePublished(t *testing.T) {
	var want []string
	for owner, fields := range chosen {
		for field := range strings.FieldsSeq(fields) {
			want = append(want, owner+"."+field)
		}
	}
	published := func(realNames bool) map[string]bool {
		s, r, needs := everything()
		found := map[string]bool{}
		survey(reflect.ValueOf(s.Publishable(r, needs, realNames)), "", found)
		return found
	}

	masked := published(false)
	assert.ElementsMatch(t, want, slices.Collect(maps.Keys(masked)))
	maps.DeleteFunc(masked, func(_ string, hasSecret bool) bool { return !hasSecret })
	assert.ElementsMatch(t, strings.Fields(unmasked), slices.Collect(maps.Keys(masked)))

	assert.ElementsMatch(t, append(want, "Node.Name", "PodImage.Namespace", "PodImage.Image", "PodImage.Digest", "PodImage.Pods"), slices.Collect(maps.Keys(published(true))), "with real names")
}
