package snapshot

import "strings"

// Probes is what the probes saw. A probe decides nothing: checks judge this record.
type Probes struct {
	// Attempts has an entry, by the check's name, for each probe that ran to its end.
	Attempts map[string]Attempt `yaml:"attempts,omitempty"`

	NvidiaSMI []SMIGroup `yaml:"nvidiaSMI,omitempty"`
	DRA       *DRAClaim  `yaml:"dra,omitempty"`
	Isolation *Isolation `yaml:"isolation,omitempty"`
	// Exporter and Prometheus count the series of each GPU metric.
	Exporter   map[string]int `yaml:"exporter,omitempty"`
	Prometheus map[string]int `yaml:"prometheus,omitempty"`
	// CustomMetrics counts the GPU metrics that the custom metrics API offers.
	CustomMetrics *int         `yaml:"customMetrics,omitempty"`
	PodScaling    *PodScaling  `yaml:"podScaling,omitempty"`
	NodeScaling   *NodeScaling `yaml:"nodeScaling,omitempty"`
	// Controllers says, by component, what an operator did with a test object.
	Controllers map[string]Reaction `yaml:"controllers,omitempty"`
	Route       *Route              `yaml:"route,omitempty"`
	// Gangs are by the scheduler's component.
	Gangs     map[string]GangTrial `yaml:"gangs,omitempty"`
	Placement *GangTrial           `yaml:"placement,omitempty"`
	// AllReduce is by the check's name.
	AllReduce map[string]AllReduce `yaml:"allReduce,omitempty"`
	Inference *InferenceLoad       `yaml:"inference,omitempty"`
}

// Attempt is what all probes record.
type Attempt struct {
	// Obstacle is what ended the probe before it had seen all that it looks for.
	Obstacle Obstacle `yaml:"obstacle,omitempty"`
	// Detail may quote the cluster and name local files. It is never published.
	Detail   string      `yaml:"detail,omitempty"`
	Coverage *Coverage   `yaml:"coverage,omitempty"`
	Images   []Container `yaml:"images,omitempty"`
	// Custom is set if the probe ran an image or an NCCL job other than aicr's own. A mirror's copy is aicr's own.
	Custom bool `yaml:"custom,omitempty"`
}

// Obstacle is a cause that ends a probe early.
type Obstacle string

// The obstacles.
const (
	ObstacleForbidden     Obstacle = "forbidden"
	ObstacleAPI           Obstacle = "api-error"
	ObstacleDeadline      Obstacle = "deadline"
	ObstacleImage         Obstacle = "image-pull"
	ObstacleOutput        Obstacle = "unreadable-output"
	ObstacleNoRows        Obstacle = "no-result-rows"
	ObstacleNoNodes       Obstacle = "too-few-nodes"
	ObstacleNoEndpoint    Obstacle = "no-endpoint"
	ObstacleUnreachable   Obstacle = "unreachable"
	ObstacleAbsent        Obstacle = "absent"
	ObstacleUnschedulable Obstacle = "unschedulable"
	ObstacleIgnored       Obstacle = "not-scheduled"
	ObstaclePodFailed     Obstacle = "pod-failed"
)

// Coverage says how many GPU nodes a probe used, and why it left out the others.
type Coverage struct {
	Used     int `yaml:"used"`
	NotReady int `yaml:"notReady,omitempty"`
	Cordoned int `yaml:"cordoned,omitempty"`
	Tainted  int `yaml:"tainted,omitempty"`
	NoGPU    int `yaml:"noAllocatableGPU,omitempty"`
	Busy     int `yaml:"busy,omitempty"`
	// Divided nodes offer shares or slices of their GPUs, and the probe needs whole ones.
	Divided int `yaml:"divided,omitempty"`
	// Unlike nodes have another shape, or lie in another NVLink clique, than those used.
	Unlike int `yaml:"unlike,omitempty"`
	// Unselected nodes were left out by the recipe's node selection or by a limit on their number.
	Unselected int `yaml:"unselected,omitempty"`
}

// SMIGroup is a number of nodes with the same labels on which nvidia-smi said the same.
type SMIGroup struct {
	Count int `yaml:"count"`
	// Nodes names the first few. Like Detail, it is never published.
	Nodes    []string `yaml:"nodes,omitempty"`
	Obstacle Obstacle `yaml:"obstacle,omitempty"`
	Detail   string   `yaml:"detail,omitempty"`

	LabelProduct string `yaml:"labelProduct,omitempty"`
	LabelCount   int    `yaml:"labelCount,omitempty"`
	LabelDriver  string `yaml:"labelDriver,omitempty"`

	// The pod asked for all of the node's GPUs, unless one of these is set. Where GPUs are shared
	// it asked for OneShare. Under mixed MIG it asked for all of one kind: whole GPUs, or slices.
	OneShare    bool `yaml:"oneShare,omitempty"`
	AskedGPUs   int  `yaml:"askedGPUs,omitempty"`
	AskedSlices int  `yaml:"askedSlices,omitempty"`

	Models    []string `yaml:"models,omitempty"`
	Driver    string   `yaml:"driver,omitempty"`
	GPUs      int      `yaml:"gpus,omitempty"`
	MIGSlices int      `yaml:"migSlices,omitempty"`
}

// DRAClaim is what became of a ResourceClaim for one GPU or, where the recipe's
// driver offers none, for a ComputeDomain's channel.
type DRAClaim struct {
	Channel bool `yaml:"channel,omitempty"`
	// Offered counts such devices in ResourceSlices.
	Offered   int `yaml:"offered"`
	Allocated int `yaml:"allocated"`
	// Visible counts the GPU device files in the pod that had the claim.
	Visible int `yaml:"visible"`
}

// Isolation counts the GPU device files in two pods on one node: one that asked
// for one GPU, and one that asked for none.
type Isolation struct {
	ByClaim   bool `yaml:"byClaim,omitempty"`
	Holder    int  `yaml:"holder"`
	Bystander int  `yaml:"bystander"`
}

// PodScaling is how far a HorizontalPodAutoscaler on a GPU metric got.
type PodScaling struct {
	MetricHasData bool `yaml:"metricHasData"`
	ScaledUp      bool `yaml:"scaledUp"`
	ScaledDown    bool `yaml:"scaledDown"`
	// GPUPods is set if each of its pods asked for a GPU. The first release's did not.
	GPUPods bool `yaml:"gpuPods,omitempty"`
}

// NodeScaling is what a cluster autoscaler did for a GPU pod that fitted no node.
type NodeScaling struct {
	// Autoscaler is karpenter or cluster-autoscaler, or empty where there is none.
	Autoscaler string `yaml:"autoscaler,omitempty"`
	// Declined is set if it said that no node group could grow for the pod.
	Declined  bool `yaml:"declined,omitempty"`
	NodeAdded bool `yaml:"nodeAdded,omitempty"`
	// Vacated is set once the pod has left the new node. The first release stopped before that.
	Vacated bool `yaml:"vacated,omitempty"`
	// NodeTaken is set if another's GPU pod then came to the node, so that it is still needed.
	NodeTaken   bool `yaml:"nodeTaken,omitempty"`
	NodeRemoved bool `yaml:"nodeRemoved,omitempty"`
}

// Reaction is what an operator did with a test object.
type Reaction string

// The reactions. The first three are to an invalid object, the others to a valid one.
const (
	ReactionRejected    Reaction = "rejected"
	ReactionAdmitted    Reaction = "admitted"
	ReactionWebhookDown Reaction = "webhook-down"
	ReactionReconciled  Reaction = "reconciled"
	ReactionNone        Reaction = "none"
)

// Route is what became of an HTTPRoute on the inference gateway.
type Route struct {
	Accepted bool `yaml:"accepted"`
	// Answered is set once a request to the gateway reached the route's backend.
	Answered bool `yaml:"answered"`
}

// GangTrial is what a scheduler did with a gang that fits and with one that cannot.
type GangTrial struct {
	// Cliques are the numbers of nodes that the gangs could use, in each NVLink clique.
	Cliques   []int    `yaml:"cliques,omitempty,flow"`
	Fitting   GangPods `yaml:"fitting"`
	Oversized GangPods `yaml:"oversized"`
}

// GangPods counts the pods of one gang.
type GangPods struct {
	Size    int `yaml:"size"`
	Bound   int `yaml:"bound"`
	Running int `yaml:"running"`
	// Refused counts those that the scheduler marked as unschedulable.
	Refused int `yaml:"refused,omitempty"`
	// Cliques is the number of NVLink cliques that the bound pods lie in.
	Cliques int `yaml:"cliques,omitempty"`
}

// AllReduce is one run of nccl-tests' all_reduce_perf.
type AllReduce struct {
	// Imported marks a run made elsewhere. Digest is of its log, or else of the job's template.
	Imported bool   `yaml:"imported,omitempty"`
	Digest   string `yaml:"digest,omitempty"`
	Template string `yaml:"template,omitempty"`
	// Nodes, GPUsPerNode and InstanceType are what the job was given. An imported run has none.
	Nodes        int    `yaml:"nodes,omitempty"`
	GPUsPerNode  int    `yaml:"gpusPerNode,omitempty"`
	InstanceType string `yaml:"instanceType,omitempty"`

	// Hosts, Ranks and Models are from the log's list of devices, if it has one.
	Hosts  int      `yaml:"hosts,omitempty"`
	Ranks  int      `yaml:"ranks,omitempty"`
	Models []string `yaml:"models,omitempty"`
	// Groups is set if the ranks were split into several, each with an all-reduce of its own.
	Groups int `yaml:"groups,omitempty"`
	// UnlikeRuns is set if the log holds runs on different numbers of hosts, ranks or groups.
	UnlikeRuns bool `yaml:"unlikeRuns,omitempty"`
	// DataType and Operation are set if the log has no sum of float, half or bfloat16.
	DataType  string `yaml:"dataType,omitempty"`
	Operation string `yaml:"operation,omitempty"`
	// Bytes is the largest size. The bandwidths are in GB/s: at that size, and averaged over all sizes.
	Bytes        int64   `yaml:"bytes"`
	BusBandwidth float64 `yaml:"busBandwidth"`
	InPlace      float64 `yaml:"inPlaceBusBandwidth"`
	Average      float64 `yaml:"averageBusBandwidth,omitempty"`
	CutShort     bool    `yaml:"cutShort,omitempty"`
	// Unchecked is set if the run did not check its results, and Wrong if it found wrong ones.
	Unchecked bool `yaml:"unchecked,omitempty"`
	Wrong     bool `yaml:"wrong,omitempty"`

	Transports Transports `yaml:"transports,omitempty,flow"`
}

// IsUnnamedGPU reports whether a model is what a driver calls a GPU that it has no name for.
func IsUnnamedGPU(model string) bool {
	return strings.TrimPrefix(model, "NVIDIA ") == "Graphics Device"
}

// Transports are those that NCCL says it connected. It says so only with NCCL_DEBUG=INFO.
type Transports struct {
	Net    bool `yaml:"net,omitempty"` // a network other than plain sockets
	Socket bool `yaml:"socket,omitempty"`
	MNNVL  bool `yaml:"mnnvl,omitempty"`
	NVLS   bool `yaml:"nvls,omitempty"`
}

// InferenceLoad is a measurement of an OpenAI-compatible endpoint.
type InferenceLoad struct {
	// Given marks an endpoint that the user named, which nothing ties to the cluster.
	Given       bool   `yaml:"givenEndpoint,omitempty"`
	Model       string `yaml:"model"`
	Concurrency int    `yaml:"concurrency"`
	Requests    int    `yaml:"requests"`
	Failed      int    `yaml:"failed,omitempty"`
	Tokens      int    `yaml:"tokens"`
	// Estimated is set if the server reported no usage, so that chunks were counted as tokens.
	Estimated       bool    `yaml:"estimated,omitempty"`
	TokensPerSecond float64 `yaml:"tokensPerSecond"`
	TTFTP99         float64 `yaml:"ttftP99Milliseconds"`
}
