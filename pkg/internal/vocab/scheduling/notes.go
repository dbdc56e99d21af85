// Package scheduling has what the reader of workloads and their judge share:
// what a note means, amounts of resources, and facts about KubeRay and storage.
package scheduling

import (
	"cmp"
	"maps"
	"slices"
	"strings"

	"github.com/aicr-toolkit/aicr/pkg/snapshot"
)

// Kinds names the kinds of workload that are understood.
const Kinds = "Job, CronJob, Pod, Deployment, StatefulSet, TrainJob, JobSet, PyTorchJob, LeaderWorkerSet, " +
	"Volcano Job, RayCluster, RayJob, RayService or PodCliqueSet"

// KueueLimit is the kind of a cap that is one flavor's quota in a ClusterQueue, with all that it may borrow.
const KueueLimit = "ClusterQueue and flavor"

// Answer is what a dry run shows of an object.
type Answer struct {
	// Judged is false if the user may not create it, or a webhook takes no dry run.
	Judged  bool
	Refusal string
	// Exists is set if one of its name is in the cluster, and Before is that as JSON, if it may be read.
	Exists bool
	Before []byte
	// After is the object as the server would store it.
	After []byte
}

// Part is one of the three questions that are asked of a workload.
type Part string

// The parts.
const (
	Manifest Part = "manifest"
	Queue    Part = "queue"
	Nodes    Part = "nodes"
)

// Weight is what a note means for its part.
type Weight int

// The weights.
const (
	Doubt   Weight = iota // it cannot be told
	Fault                 // the workload will not start, or not as it was meant to
	Warning               // it changes no status
	Unasked               // it takes a cluster to tell, and there was none
)

// Meaning says what a note means.
type Meaning struct {
	Part   Part
	Weight Weight
	// Text is the finding and, after a semicolon, the remedy.
	Text string
}

// Explain returns a note's meaning, with the note's words in its text.
func Explain(n snapshot.Note) Meaning {
	m, ok := meanings[n.Rule]
	if !ok {
		return Meaning{Manifest, Doubt, "this aicr does not have the rule that noted this line; upgrade aicr"}
	}
	m.Text = strings.NewReplacer("{term}", n.Term, "{value}", n.Value, "{said}", cmp.Or(n.Said, "its words are not published")).Replace(m.Text)
	return m
}

// NoteNames lists the notes that have a meaning.
func NoteNames() []string { return slices.Sorted(maps.Keys(meanings)) }

const collect = "run with the role that 'aicr rbac' prints; with -s, leave out --no-cluster, or take the snapshot without -r"

// meanings are stored in evidence by name. To change a part or a weight is to
// raise the preflight's revision in pkg/check.
var meanings = map[string]Meaning{
	"unknown-kind":   {Manifest, Doubt, "{value} may make pods, and only a " + Kinds + " is understood; check its apiVersion, or move it to another file"},
	"api-not-served": {Manifest, Fault, "the cluster does not serve {term}; install the operator that does"},
	"bad-name":       {Manifest, Fault, "metadata.name is missing or invalid; use lower-case letters, digits, hyphens and dots"},
	"no-container":   {Manifest, Fault, "a pod template has no container; check the indentation below this line"},
	"not-a-string":   {Manifest, Fault, "{value} is read as a number or a boolean where a string belongs; put it in quotes"},
	"markdown-link":  {Manifest, Fault, "a Markdown link was pasted as a key; write {value} in its place"},
	"suspended":      {Manifest, Warning, "it is suspended or paused, and was judged as if resumed; it starts when it is"},

	"no-image":          {Manifest, Fault, "a container has no image; give it one"},
	"image-placeholder": {Manifest, Fault, "image {value} has an unfilled placeholder; write the real name"},
	"image-latest":      {Manifest, Fault, "image {value} goes by the tag latest, so its pods may run different code; pin a version or a digest"},
	"image-invalid":     {Manifest, Fault, "{value} is no valid image reference; write registry/path:tag, the path in lower case"},

	"resource-name":     {Manifest, Fault, "{value} is no valid resource name; use cpu, memory, or a name with a domain such as nvidia.com/gpu"},
	"resource-quantity": {Manifest, Fault, "{value} is no valid quantity here; write one such as 500m or 6Gi, and a whole number of devices"},
	"resource-limit":    {Manifest, Fault, "the request for {value} does not suit its limit; keep it within the limit, and equal to it for a device"},

	"belongs-on-owner": {Manifest, Fault, "{term} has no effect on a pod template; move it to the workload's own metadata"},
	"belongs-on-pod":   {Manifest, Fault, "{term} has no effect on the workload's own metadata; move it to the pod template's"},
	"belongs-in-label": {Manifest, Fault, "{term} has no effect as an annotation; make it a label"},
	"other-scheduler":  {Manifest, Fault, "only {term} reads this, and the pods go to {value}; set schedulerName: {term} in the pod's spec"},
	"other-operator":   {Manifest, Fault, "only {term} reads this, and KubeRay hands the pods to {value}; remove it, or set the operator's batchScheduler.name"},
	"mixed-schedulers": {Manifest, Fault, "these pods go to {value} and the others do not; give all the templates one schedulerName"},
	"ray-queue-label":  {Manifest, Fault, "KubeRay does not read {term}; name the queue in the workload's label volcano.sh/queue-name"},
	"pod-queue":        {Manifest, Fault, "only KubeRay reads {term}; name the queue in the pod's annotation scheduling.volcano.sh/queue-name"},

	"deployment-as-gang": {Manifest, Fault, "a Deployment is no gang, so {term} holds for each pod alone; use a Job or a PodCliqueSet"},
	"not-a-job":          {Manifest, Fault, "KAI reads {term} only on a Job; use a Job or a PodCliqueSet"},
	"no-gang":            {Manifest, Warning, "this {term} is no gang: its pods start one by one, and some may hold GPUs while the rest wait; see docs/workloads.md for what makes one"},
	"gang-size":          {Manifest, Fault, "{term} is not a number from 1 to the pods that are made at once; correct it, or raise the replicas"},
	"ordered-gang":       {Manifest, Fault, "the StatefulSet makes one pod at a time, so its gang is never complete; set podManagementPolicy: Parallel"},
	"beyond-gang":        {Manifest, Warning, "pods beyond the gang's minimum are not judged: {term} more; they start as room allows"},

	"runtime-missing":    {Manifest, Fault, "{term} {value} is in neither the files nor the cluster; create it, or correct runtimeRef"},
	"runtime-unseen":     {Manifest, Doubt, "{term} {value} is not in the files, and it has the job's pods; add it, or give a cluster"},
	"runtime-unreadable": {Manifest, Doubt, "runtime {value} has no replicatedJobs, more than 10, or a field of the wrong type, with this job's patches; correct it"},
	"runtime-lacks":      {Manifest, Fault, "the runtime has no Job or container {value}, which Trainer refuses; correct the name, or use another runtime"},
	"name-twice":         {Manifest, Fault, "two Jobs or tasks have the name {value}; give each its own"},
	"made-name":          {Manifest, Fault, "the controller would make the name {value}, which is too long or no DNS label; use shorter names that start with a letter and have no dots"},
	"depends-on":         {Manifest, Fault, "{value} is no Job that is listed before this one; correct dependsOn, or the order"},
	"gang-in-stages":     {Manifest, Fault, "the gang waits for pods that are made only once others have started, so none starts; {term}"},
	"belongs-on-job":     {Manifest, Fault, "{term} has no effect on a CronJob's own metadata; move it to the jobTemplate's"},
	"pytorch-roles":      {Manifest, Fault, "the Training Operator refuses these roles; give it a Master with replicas: 1, a Worker with 1 or more, or both, and an elastic job a Worker"},
	"pytorch-container":  {Manifest, Fault, "the Training Operator refuses a role without a container named pytorch; rename it"},

	"kueue-absent":    {Queue, Warning, "Kueue is not installed, so no quota holds this workload; install it, or remove the label"},
	"kueue-missing":   {Queue, Fault, "Kueue's {term} {value} is in neither the files nor the cluster; create it, or name another"},
	"kueue-unseen":    {Queue, Unasked, "{term} {value} is not in the files; add it, or give a cluster"},
	"kueue-stopped":   {Queue, Fault, "{term} {value} is stopped; set its stopPolicy to None, or name another queue"},
	"kueue-namespace": {Queue, Fault, "ClusterQueue {value} does not select the workload's namespace; correct its namespaceSelector, where {} selects all"},
	"kueue-uncovered": {Queue, Fault, "the ClusterQueue has no quota for {value}, so Kueue never admits these pods; add it to coveredResources"},
	"kueue-no-flavor": {Queue, Fault, "these pods select and tolerate no flavor of ClusterQueue {value}; match a ResourceFlavor's nodeLabels and nodeTaints"},
	"kueue-unsure":    {Queue, Doubt, "cannot tell whether ClusterQueue {value} admits it: {term}; ask that queue's owner"},

	"already-runs":  {Nodes, Warning, "it runs already, and the room of its {term} pod(s) counts as its own; a rolling update may need more for a time"},
	"stage-no-room": {Nodes, Fault, "others wait for this Job to end, and the nodes have room for at most {term} pods; shrink it, or free more room"},

	"rayjob-mode":       {Manifest, Fault, "KubeRay refuses a RayJob in K8sJobMode, the default, for KAI; set submissionMode: HTTPMode or SidecarMode"},
	"rayjob-bad-mode":   {Manifest, Fault, "{value} is no submissionMode; use K8sJobMode, HTTPMode, SidecarMode or InteractiveMode"},
	"rayjob-no-spec":    {Manifest, Fault, "KubeRay refuses a RayJob without rayClusterSpec here; give the job a cluster of its own"},
	"ray-replicas":      {Manifest, Fault, "minReplicas is above maxReplicas; lower it"},
	"ray-no-version":    {Manifest, Doubt, "neither rayVersion nor an image's tag tells Ray's version; set rayVersion to that of the image"},
	"ray-versions":      {Manifest, Warning, "the image has Ray {term}, unlike rayVersion or another image; use one version throughout"},
	"ray-no-token":      {Manifest, Warning, "token authentication is off, so whoever reaches the dashboard can run code; set authOptions.mode: token"},
	"ray-old-token":     {Manifest, Fault, "KubeRay refuses token authentication unless rayVersion is 2.52.0 or later; set rayVersion"},
	"ray-config-unread": {Manifest, Doubt, "KubeRay takes its batch scheduler from a ConfigMap in namespace {value} that was not read; pass -r with a recipe that has it in that namespace"},

	"ray-refused":      {Manifest, Fault, "KubeRay refuses {term}; correct or remove it"},
	"ray-gate":         {Manifest, Fault, "KubeRay refuses this while its feature gate {term} is off; remove it, or turn that on"},
	"ray-gate-unseen":  {Manifest, Warning, "KubeRay takes this only with its feature gate {term}, which is off by default; give a cluster to have that checked"},
	"ray-name":         {Manifest, Fault, "KubeRay refuses this name; use at most {term} lower-case letters, digits and hyphens, and start with a letter"},
	"ray-group-name":   {Manifest, Fault, "this groupName is missing, is used twice or cannot be part of a pod's name; give each group its own, of letters, digits and hyphens"},
	"rayjob-submitter": {Manifest, Fault, "the API server refuses the submitter's Job with this restartPolicy; set it to Never or OnFailure"},
	"pack-domain":      {Manifest, Fault, "Grove refuses packDomain in a new workload; write it as pack.required"},

	"api-version":    {Manifest, Fault, "Kubernetes serves this kind only at v1; correct its apiVersion"},
	"bad-label":      {Manifest, Fault, "the label {value} has an invalid key or value; use at most 63 letters and digits, with . _ or - between them"},
	"bad-selector":   {Manifest, Fault, "the selector is missing or invalid, or does not match the template's labels; make the two agree"},
	"restart-policy": {Manifest, Fault, "the API server refuses these pods' restartPolicy, or the lack of one; set it to {term}"},
	"cron-schedule":  {Manifest, Fault, "the schedule is missing or invalid; write five fields such as '0 3 * * *', and any zone as timeZone"},
	"cron-never":     {Manifest, Warning, "this schedule is never due, and one run was judged all the same; start it with 'kubectl create job --from'"},
	"name-repeated":  {Manifest, Fault, "a workload of this kind earlier in the file has the name {value} too; give each its own"},
	"already-ended":  {Manifest, Fault, "one of this name has run to its end, and applying it again starts nothing; delete that one, or use another name"},
	"being-deleted":  {Manifest, Fault, "one of this name is being deleted, and applying it now starts nothing; wait until that is gone"},
	"update-refused": {Manifest, Fault, "one of this name exists, and cannot be changed so ({said}); delete that one, or use another name"},
	"update-unsure":  {Manifest, Doubt, "'kubectl apply' did not make the one that exists, and would be refused ({said}); try a dry run with the tool that made it"},
	"update-waits":   {Manifest, Doubt, "one of its pods is not ready, and none is replaced until it is; delete that pod once this is applied"},
	"update-keeps":   {Manifest, Doubt, "the one that exists has a nodeSelector, an affinity or requests that the file lacks, and 'kubectl apply' keeps them; write them into the file, or remove them there"},
	"saved-earlier":  {Manifest, Warning, "it has changed since this was saved, so 'kubectl apply' meets a conflict; remove resourceVersion"},
	"surge-unsure":   {Nodes, Doubt, "a rollout waits for room for one more pod, and so will this unless it goes back to the template that runs; if not, set maxUnavailable: 1"},
	"surge-no-quota": {Queue, Fault, "no old pod goes until a new one runs, and ResourceQuota {value} has no room for one more; set maxUnavailable: 1, or raise it"},
	"surge-no-room":  {Nodes, Fault, "no old pod goes until a new one runs, and the nodes have no room for one more; set maxUnavailable: 1, or free some"},
	"class-conflict": {Manifest, Fault, "the API server refuses these pods, whose {term} is not that of their class {value}; remove it"},
	"trainer-env":    {Manifest, Fault, "Trainer sets {value} itself, and refuses a job that does; remove it"},
	"quota-count":    {Queue, Fault, "ResourceQuota {value} has no room in {term}; delete what has ended, or raise it"},

	"pod-field":         {Manifest, Fault, "in this pod template, {value} has the wrong type; correct it"},
	"container-name":    {Manifest, Fault, "this container's name is missing, is used twice or is no DNS label; use lower-case letters, digits and hyphens"},
	"mount-no-volume":   {Manifest, Fault, "a container mounts {value}, and the pod has no such volume; add it to volumes"},
	"namespace-missing": {Manifest, Fault, "namespace {value} does not exist, or is being deleted; create it, or name another"},
	"object-missing":    {Manifest, Fault, "{term} {value} is in neither the files nor the cluster; create it, or name another"},
	"pod-security":      {Manifest, Fault, "the namespace enforces the Pod Security level {term}, which forbids these pods ({said}); change them, or use another namespace"},
	"limit-range":       {Manifest, Fault, "these pods break the {term} of LimitRange {value}; give them requests and limits within it"},
	"quota-needs":       {Manifest, Fault, "ResourceQuota {value} refuses a container without {term}; set it on every container"},
	"admission-unread":  {Manifest, Warning, "the snapshot lacks some of what admission goes by, such as LimitRanges; take a new one, without -r"},
	"refused":           {Manifest, Fault, "the API server refuses it ({said}); correct that"},
	"pod-refused":       {Manifest, Fault, "the API server refuses these pods ({said}); correct that"},
	"dry-run-early":     {Manifest, Doubt, "the API server refuses it until the files' other objects exist ({said}); apply those first"},
	"own-refused":       {Manifest, Fault, "the API server refuses another of the files' objects ({said}); correct that"},
	"own-barred":        {Manifest, Doubt, "you may not apply the files' {term} {value}, and it was judged as if you had; have someone who may apply that first"},
	"applied-late":      {Manifest, Warning, "its {term} {value} comes after it, and kubectl applies in order, so it is refused unless that exists; move that up"},
	"dry-run-partial":   {Manifest, Warning, "webhooks and admission policies may judge the pods otherwise once the files' other objects exist; apply those first, to be sure"},
	"dry-run-failed":    {Manifest, Doubt, "the API server did not answer a dry run ({said}); mend that, or pass --read-only"},
	"dry-run-barred":    {Manifest, Warning, "no dry run of {term} is allowed, so webhooks and admission policies were not asked; run as the user who submits it"},

	"listener-absent":    {Manifest, Doubt, "no Deployment was found of {term}, which must run; install it, unless it runs outside the cluster"},
	"listener-down":      {Manifest, Fault, "{term} has no ready pod; scale up or mend Deployment {value}"},
	"listener-elsewhere": {Manifest, Fault, "{term} does not watch namespace {value}; add that to its watchNamespace, or use another"},
	"listener-unsure":    {Manifest, Doubt, "{term} takes the namespaces that it watches from a variable, which is not read; check that {value} is among them"},
	"listener-old":       {Manifest, Fault, "this needs {term} or later, and the cluster has {value}; upgrade it"},
	"listener-version":   {Manifest, Warning, "this needs {term} or later, and its version is not told; check it yourself"},

	"volcano-config-unread":  {Queue, Doubt, "queue {value} has a parent or a child, and the configuration that says what Volcano makes of that was not read; " + collect},
	"volcano-config-assumed": {Queue, Warning, "Volcano's configuration was not read, and is taken to be its chart's; give a cluster whose volcano-scheduler-configmap may be read"},

	"interface-differs": {Manifest, Fault, "NCCL_SOCKET_IFNAME differs from that at line {term}; give all the pods one value"},
	"interface-unset":   {Manifest, Warning, "NCCL_SOCKET_IFNAME is set at line {term} and not for these pods; set it here too if they use NCCL"},
	"host-interface":    {Manifest, Warning, "NCCL_SOCKET_IFNAME names {value}, which a pod has only with its host's network; set hostNetwork: true, or use eth0"},

	"claim-missing":    {Manifest, Fault, "claim {value} is in neither the files nor the cluster; create it, or name its namespace with --workload-namespace"},
	"claim-not-shared": {Manifest, Fault, "several pods mount claim {value}, which is not ReadWriteMany; use a claim that is"},
	"claim-unseen":     {Manifest, Warning, "claim {value} is not in the files; add it, or give a cluster, to have its access mode checked"},
	"claim-class":      {Manifest, Doubt, "the StorageClass of claim {value} does not exist, so it binds only to a volume made by hand; create the claim first"},
	"claim-unbound":    {Manifest, Doubt, "claim {value} has no StorageClass that makes volumes, so it binds only to one made by hand; name a class, or see that it binds first"},
	"claim-size":       {Manifest, Fault, "a claim's size is outside the bounds of LimitRange {value}; ask for a size within them"},
	"claim-deleted":    {Manifest, Fault, "claim {value} is being deleted; wait until it is gone, and create it again"},
	"claim-block":      {Manifest, Fault, "claim {value} is ReadWriteMany, and its StorageClass makes block disks; use a class with a shared file system"},
	"priority-missing": {Manifest, Fault, "PriorityClass {value} does not exist; create it, or use one of 'kubectl get priorityclasses'"},
	"manifest-unread":  {Manifest, Doubt, "the snapshot does not list {term}; " + collect},

	"level-no-topology": {Manifest, Fault, "a topology level is given and no topology; name one in {term}"},
	"topology-no-level": {Manifest, Fault, "KAI holds pods that name a topology and no level; add {term}"},
	"clique-unknown":    {Manifest, Fault, "there is no clique {value}; list only names from spec.template.cliques"},
	"clique-twice":      {Manifest, Fault, "clique {value} is in more than one scaling group; keep it in one"},
	"two-topologies":    {Manifest, Fault, "topology {value} is not the one that the set names elsewhere; use one topologyName throughout"},

	"queue-missing":   {Queue, Fault, "{term} queue {value} is in neither the files nor the cluster; create it, or name another"},
	"queue-closed":    {Queue, Fault, "queue {value} is not open; open it, or name another"},
	"queue-not-leaf":  {Queue, Fault, "queue {value} has child queues, and only those take work; name one of them"},
	"queue-loop":      {Queue, Fault, "queue {value} is its own ancestor; correct the queues' parents"},
	"queue-no-api":    {Queue, Fault, "the cluster does not serve {term}, so that scheduler is not installed; install it, or use another"},
	"queue-unseen":    {Queue, Unasked, "queue {value} is not in the files; add it, or give a cluster"},
	"queue-unread":    {Queue, Doubt, "the snapshot does not list {term}; " + collect},
	"queue-elsewhere": {Queue, Doubt, "{term} leaves admission to something that is not read; ask that queue's owner"},

	"topology-missing": {Nodes, Fault, "{term} {value} is in neither the files nor the cluster; create it, or name another"},
	"level-missing":    {Nodes, Fault, "the topology has no level {value}; use one of those in its spec.levels"},
	"level-wider":      {Nodes, Fault, "domain {value} is wider than that of the enclosing constraint; use the same or a narrower one"},
	"nodes-unread":     {Nodes, Doubt, "the snapshot does not list {term}; " + collect},
	"nodes-unlisted":   {Nodes, Doubt, "the snapshot does not list each node's free capacity; take one with 'aicr snapshot'"},
	"not-modelled":     {Nodes, Doubt, "cannot tell where the pods may go, because of {term}; submit the workload to find out"},
	"taint-unsure":     {Nodes, Warning, "nodes tainted for a device that these pods ask for take them only if the cluster adds the toleration; add it yourself"},
	"ray-host-ports":   {Nodes, Warning, "Ray pods on their host's network were placed one to a node, and the ports of running pods were not read; keep other Ray pods off those nodes"},
}
