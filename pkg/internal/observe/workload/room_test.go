package workload

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/aicr-toolkit/aicr/pkg/internal/vocab/scheduling"
	"github.com/aicr-toolkit/aicr/pkg/snapshot"
)

const (
	fits     = "fits"
	tooLarge = "does not fit"
	unknown  = "cannot tell"
)

func answer(g snapshot.Gang) string {
	total := int64(0)
	for _, set := range g.Pods {
		total += set.Count
	}
	switch {
	case g.Room.AtMost < total:
		return tooLarge
	case g.Room.Placed == g.Room.Trials:
		return fits
	}
	return unknown
}

// role is a clique of a PodCliqueSet, the one kind that can say all that the others can.
type role struct {
	pods, gpus, cpus int
	required, spec   string
}

func constraintOf(required string) string {
	if required == "" {
		return "{}"
	}
	return "{topologyName: nvlink, pack: {required: " + required + "}}"
}

func cliqueSet(replicas int, required string, roles ...role) string {
	var out strings.Builder
	fmt.Fprintf(&out, "apiVersion: grove.io/v1alpha1\nkind: PodCliqueSet\nmetadata: {name: s}\nspec:\n  replicas: %d\n  template:\n    topologyConstraint: %s\n    cliques:\n",
		replicas, constraintOf(required))
	for i, r := range roles {
		fmt.Fprintf(&out, "    - {name: r%d, labels: {app: mine}, topologyConstraint: %s, spec: {replicas: %d, podSpec: "+
			"{containers: [{name: c, image: 'c:1', resources: {limits: {nvidia.com/gpu: %d, cpu: %d}}}], %s}}}\n",
			i, constraintOf(r.required), r.pods, r.gpus, r.cpus, r.spec)
	}
	return out.String()
}

func TestRoom(t *testing.T) {
	whole := func(pods int, spec string) string { return cliqueSet(1, "", role{pods: pods, gpus: 8, spec: spec}) }
	affinity := func(terms string) string {
		return "affinity: {nodeAffinity: {requiredDuringSchedulingIgnoredDuringExecution: {nodeSelectorTerms: " + terms + "}}}"
	}
	apart := func(pods int) string {
		return cliqueSet(1, "", role{pods: pods, gpus: 1, spec: "affinity: {podAntiAffinity: {requiredDuringSchedulingIgnoredDuringExecution: " +
			"[{topologyKey: kubernetes.io/hostname, labelSelector: {matchLabels: {app: mine}}}]}}"})
	}
	channel := func(pods int) string {
		return cliqueSet(1, "", role{pods: pods, gpus: 1, spec: "resourceClaims: [{name: c, resourceClaimTemplateName: channel}]"})
	}
	taint := func(key, effect string) func(testCluster) {
		return func(c testCluster) { c.node(0).Taints = []snapshot.Taint{{Key: key, Value: "a", Effect: effect}} }
	}
	domain := func(c testCluster) {
		c.put(computeDomains, "default/d", "spec.channel.resourceClaimTemplate.name=channel")
	}
	const results = "status.allocation.devices.results.0."
	for name, tt := range map[string]struct {
		text    string
		cluster func(testCluster)
		want    string
	}{
		"every node":             {whole(5, ""), nil, fits},
		"one more":               {whole(6, ""), nil, tooLarge},
		"one GPU in use":         {whole(5, ""), func(c testCluster) { c.node(0).Used[gpu] = 1 }, tooLarge},
		"no pod slot":            {whole(5, ""), func(c testCluster) { c.node(0).Used[pods] = 110 }, tooLarge},
		"cordoned":               {whole(1, ""), func(c testCluster) { c.Nodes[0].Cordoned = true }, tooLarge},
		"fragments":              {cliqueSet(1, "", role{pods: 6, gpus: 5}), nil, tooLarge},
		"an unknown device":      {strings.Replace(whole(1, ""), "nvidia.com/gpu", "nvidia.com/gpus", 1), nil, tooLarge},
		"a selector":             {whole(3, "nodeSelector: {nvidia.com/gpu.clique: fabric.0}"), nil, tooLarge},
		"either term":            {whole(3, affinity("[{matchExpressions: [{key: nvidia.com/gpu.clique, operator: NotIn, values: [fabric.1]}]}, {matchFields: [{key: metadata.name, operator: In, values: [node-4]}]}]")), nil, fits},
		"an empty term":          {whole(1, affinity("[{}]")), nil, tooLarge},
		"a number":               {whole(1, affinity("[{matchExpressions: [{key: size, operator: Gt, values: ['9']}]}]")), func(c testCluster) { c.node(0).Labels["size"] = "10" }, fits},
		"a group's label":        {whole(5, "nodeSelector: {pool: gpu}"), func(c testCluster) { c.Nodes[0].Labels = map[string]string{"pool": "gpu"} }, fits},
		"NotIn with no value":    {whole(1, affinity("[{matchExpressions: [{key: a, operator: NotIn}]}]")), nil, tooLarge},
		"two names in a field":   {whole(1, affinity("[{matchFields: [{key: metadata.name, operator: In, values: [node-0, node-1]}]}]")), nil, tooLarge},
		"a toleration of no key": {whole(5, "tolerations: [{value: a}]"), taint("team", "NoSchedule"), tooLarge},
		"a taint":                {whole(5, "tolerations: [{key: team, value: b}]"), taint("team", "NoSchedule"), tooLarge},
		"tolerated":              {whole(5, "tolerations: [{key: team, value: a}]"), taint("team", "NoSchedule"), fits},
		"another effect":         {whole(5, "tolerations: [{operator: Exists, effect: NoSchedule}]"), taint("team", "NoExecute"), tooLarge},
		"a mere preference":      {whole(5, ""), taint("team", "PreferNoSchedule"), fits},
		"the GPU's own taint":    {whole(5, ""), taint(gpu, "NoSchedule"), unknown},
		"GPUs by DRA":            {whole(5, ""), func(c testCluster) { c.put(deviceSlices, "s", "spec.driver=gpu.nvidia.com", "spec.nodeName=node-0") }, tooLarge},
		"mixed MIG": {whole(5, ""), func(c testCluster) {
			c.node(0).Labels[snapshot.LabelMIGStrategy], c.node(0).Allocatable["nvidia.com/mig-1g.10gb"] = "mixed", 7
		}, tooLarge},

		"one to a node":        {apart(5), nil, fits},
		"more than the nodes":  {apart(6), nil, tooLarge},
		"apart from no pod":    {strings.Replace(apart(6), ", labelSelector: {matchLabels: {app: mine}}", "", 1), nil, fits},
		"apart from every pod": {strings.Replace(apart(6), "{matchLabels: {app: mine}}", "{}", 1), nil, tooLarge},
		"a pod in the way": {apart(5), func(c testCluster) {
			c.put("pods/default", "default/p", "metadata.labels.app=mine", "spec.nodeName=node-0")
		}, tooLarge},
		"a channel each":   {channel(5), domain, fits},
		"too few channels": {channel(6), domain, tooLarge},
		"a channel in use": {channel(5), func(c testCluster) {
			domain(c)
			c.put(deviceClaims, "a/b", results+"driver=compute-domain.nvidia.com", results+"pool=node-0")
		}, tooLarge},

		"the largest clique":     {cliqueSet(1, "gpuclique", role{pods: 3, gpus: 8}), nil, fits},
		"larger than any clique": {cliqueSet(1, "gpuclique", role{pods: 4, gpus: 8}), nil, tooLarge},
		"a node off the fabric":  {cliqueSet(1, "gpuclique", role{pods: 3, gpus: 8}), func(c testCluster) { delete(c.node(4).Labels, snapshot.LabelClique) }, tooLarge},
		"a replica a clique":     {cliqueSet(2, "gpuclique", role{pods: 2, gpus: 8}), nil, fits},
		"a replica too many":     {cliqueSet(2, "gpuclique", role{pods: 5, gpus: 4}), nil, tooLarge},
		"a host in a clique":     {cliqueSet(1, "gpuclique", role{pods: 3, gpus: 3, required: "host"}), nil, tooLarge},

		"a small head":          {cliqueSet(1, "", role{pods: 1, cpus: 4}, role{pods: 5, gpus: 8, cpus: 128}), nil, fits},
		"shapes that compete":   {cliqueSet(1, "", role{pods: 1, gpus: 1}, role{pods: 5, gpus: 8}), nil, tooLarge},
		"only if packed":        {cliqueSet(1, "", role{pods: 2, gpus: 4}, role{pods: 4, gpus: 8}), nil, unknown},
		"as large as the worst": {cliqueSet(1, "gpuclique", role{pods: 1, gpus: 1, cpus: 150}, role{pods: 3, gpus: 1}), nil, unknown},
	} {
		c := newCluster(2, 3)
		if tt.cluster != nil {
			tt.cluster(c)
		}
		g := observe(t, c.Snapshot, tt.text)[0]
		assert.Equal(t, tt.want, answer(g), name)
		assert.False(t, slices.ContainsFunc(g.Notes, func(n snapshot.Note) bool { return scheduling.Explain(n).Weight != scheduling.Warning }), "%s: %v", name, g.Notes)
	}
}

func TestEarlierWorkloadsTakeTheirRoom(t *testing.T) {
	sized := func(pods int) string { return cliqueSet(1, "", role{pods: pods, gpus: 8}) }
	var got []string
	for _, g := range observe(t, newCluster(4).Snapshot, sized(3), sized(3), sized(1), sized(1)) {
		got = append(got, answer(g))
	}
	assert.Equal(t, []string{fits, tooLarge, fits, tooLarge}, got, "a gang that does not fit holds nothing")

	elastic := edit(t, sized(3), "replicas: 3", "replicas: 3, minAvailable: 1")
	assert.Equal(t, tooLarge, answer(observe(t, newCluster(4).Snapshot, elastic, sized(2))[1]), "pods beyond the gang take room too")
}

// placeable searches every placement of the pods, each a role's index, on the nodes.
func placeable(c testCluster, roles []role, required string, todo, placed []int) bool {
	if len(placed) == len(todo) {
		return true
	}
	r := roles[todo[len(placed)]]
	for i := range c.Nodes[0].Members {
		n, ok := c.node(i), true
		for pod, other := range placed {
			sameClique := c.node(other).Labels[snapshot.LabelClique] == n.Labels[snapshot.LabelClique]
			sibling := todo[pod] == todo[len(placed)]
			ok = ok && (required == "" || sameClique) && (!sibling || other <= i && (r.required == "" || other == i))
		}
		n.Used[gpu] += int64(r.gpus)
		n.Used[cpu] += int64(r.cpus) * 1000
		ok = ok && n.Used[gpu] <= n.Allocatable[gpu] && n.Used[cpu] <= n.Allocatable[cpu] && placeable(c, roles, required, todo, append(placed, i))
		n.Used[gpu] -= int64(r.gpus)
		n.Used[cpu] -= int64(r.cpus) * 1000
		if ok {
			return true
		}
	}
	return false
}

func TestAnswersAgreeWithAnExhaustiveSearch(t *testing.T) {
	random := rand.New(rand.NewPCG(7, 7))
	answers := map[string]int{}
	for range 1500 {
		c := newCluster(1+random.IntN(2), 1+random.IntN(3))
		for i := range c.Nodes[0].Members {
			c.node(i).Used = snapshot.Resources{gpu: max(0, random.Int64N(12)-5), cpu: random.Int64N(100_000)}
		}
		var roles []role
		var todo []int
		for i := range 1 + random.IntN(3) {
			r := role{pods: 1 + random.IntN(3), gpus: random.IntN(9), cpus: random.IntN(70), required: []string{"", "", "", "host"}[random.IntN(4)]}
			roles, todo = append(roles, r), append(todo, slices.Repeat([]int{i}, r.pods)...)
		}
		required := []string{"", "gpuclique"}[random.IntN(2)]
		text := cliqueSet(1, required, roles...)
		got := answer(observe(t, c.Snapshot, text)[0])
		answers[got]++
		if got == unknown {
			require.Greater(t, len(roles), 1, "one shape of pod is always decided:\n%s", text)
		} else {
			require.Equal(t, placeable(c, roles, required, todo, nil), got == fits, "%s\n%v", text, c.Nodes[0].Members)
		}
	}
	t.Log(answers)
	assert.Greater(t, answers[fits], 300)
	assert.Greater(t, answers[tooLarge], 300)
}

func BenchmarkAGangOn5000Nodes(b *testing.B) {
	c := newCluster(slices.Repeat([]int{20}, 250)...)
	text := cliqueSet(200, "gpuclique", role{pods: 1, cpus: 4}, role{pods: 16, gpus: 8, cpus: 100})
	for b.Loop() {
		require.Equal(b, fits, answer(observe(b, c.Snapshot, text)[0]))
	}
}
