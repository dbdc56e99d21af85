package workload

import (
	"cmp"
	"slices"
	"strconv"
	"time"

	"github.com/aicr-toolkit/aicr/pkg/internal/base/yamldoc"
	"go.yaml.in/yaml/v3"
)

func (j *rayJob) validate(g *gang, mode string) {
	g.readRayName()
	spec := g.source.at("spec")
	shutdown, selects := spec.at("shutdownAfterJobFinishes").isTrue(), len(j.ClusterSelector) > 0
	suspend, ttl, retries := spec.at("suspend").when(j.Suspend), spec.at("ttlSecondsAfterFinished"), spec.at("backoffLimit")
	g.refuse(suspend.when(!shutdown), "suspend without shutdownAfterJobFinishes")
	g.refuse(ttl.when(ttl.number() > 0 && !shutdown), "ttlSecondsAfterFinished without shutdownAfterJobFinishes")
	for key, least := range map[string]int64{"ttlSecondsAfterFinished": 0, "backoffLimit": 0, "activeDeadlineSeconds": 1, "preRunningDeadlineSeconds": 1} {
		g.refuse(spec.at(key).when(spec.at(key).number() < least), key+" below "+strconv.FormatInt(least, 10))
	}
	g.refuse(retries.when(retries.number() > 0 && (selects || mode == "InteractiveMode")), "backoffLimit with clusterSelector or InteractiveMode")
	if selects {
		g.refuse(suspend, "suspend with clusterSelector")
		g.refuse(spec.at("clusterSelector").when(j.ClusterSelector["ray.io/cluster"] == ""), "a clusterSelector without ray.io/cluster")
		g.refuse(spec.at("clusterSelector").when(mode == "SidecarMode"), "clusterSelector in SidecarMode")
	}
	submitter := spec.at("submitterPodTemplate")
	switch policy := submitter.at("spec", "restartPolicy"); mode {
	case "SidecarMode":
		g.refuse(cmp.Or(submitter, spec.at("submitterConfig")), "submitterPodTemplate or submitterConfig in SidecarMode")
		g.refuse(restarts(spec.at("rayClusterSpec", "headGroupSpec")), "a head's restartPolicy other than Never in SidecarMode")
	case "K8sJobMode":
		if submitter.given() && policy.text() != "Never" && policy.text() != "OnFailure" {
			g.note("rayjob-submitter", cmp.Or(policy, submitter).line(), "", "")
		}
	}
	environment := spec.at("runtimeEnvYAML")
	g.refuse(environment.when(!isMapping(environment.text())), "a runtimeEnvYAML that is no YAML mapping")
	j.validateDeletion(g, spec.at("deletionStrategy"), shutdown)
}

// isMapping also takes a text with no document, and a key that is given twice, as KubeRay does.
func isMapping(text string) bool {
	var document yaml.Node
	if len(text) > yamldoc.MaxSize || yaml.Unmarshal([]byte(text), &document) != nil {
		return false
	}
	return len(document.Content) == 0 || document.Content[0].Kind == yaml.MappingNode || document.Content[0].Tag == "!!null"
}

func (j *rayJob) validateDeletion(g *gang, strategy tree, shutdown bool) {
	if !strategy.given() {
		return
	}
	g.needsGate(strategy, "RayJobDeletionPolicy", true)
	rules, older := strategy.at("deletionRules").items(), []tree{strategy.at("onSuccess"), strategy.at("onFailure")}
	for _, rule := range slices.Concat(rules, older) {
		policy := rule.at("policy")
		workers := policy.text() == "DeleteWorkers"
		g.refuse(policy.when(len(j.ClusterSelector) > 0 && (workers || policy.text() == "DeleteCluster")), "deleting a cluster or its workers with clusterSelector")
		g.refuse(policy.when(workers && j.Cluster != nil && j.Cluster.Autoscaling), "DeleteWorkers with autoscaling")
	}
	if len(rules) > 0 {
		g.refuse(strategy.when(shutdown || cmp.Or(older...).given()), "deletionRules beside shutdownAfterJobFinishes, onSuccess or onFailure")
		g.validateDeletionRules(rules)
		return
	}
	for _, outcome := range older {
		policy := outcome.at("policy")
		g.refuse(strategy.when(!policy.given()), "a deletionStrategy with neither deletionRules nor a policy for both onSuccess and onFailure")
		g.refuse(policy.when(shutdown && policy.text() == "DeleteNone"), "DeleteNone with shutdownAfterJobFinishes")
	}
}

func (g *gang) validateDeletionRules(rules []tree) {
	type outcome struct{ job, deployment string }
	delays := map[outcome]map[string]tree{} // the conditions, by policy
	for _, rule := range rules {
		condition, policy := rule.at("condition"), rule.at("policy").text()
		on := outcome{condition.at("jobStatus").text(), condition.at("jobDeploymentStatus").text()}
		g.refuse(rule.when((on.job == "") == (on.deployment == "")), "a deletion rule without exactly one of jobStatus and jobDeploymentStatus")
		g.refuse(rule.when(condition.at("ttlSeconds").number() < 0), "a negative ttlSeconds")
		g.refuse(rule.when(delays[on][policy].given()), "two deletion rules of one policy and status")
		if delays[on] == nil {
			delays[on] = map[string]tree{}
		}
		delays[on][policy] = condition
	}
	for _, byPolicy := range delays {
		var before tree
		for _, policy := range []string{"DeleteWorkers", "DeleteCluster", "DeleteSelf"} {
			condition := byPolicy[policy]
			g.refuse(condition.when(condition.at("ttlSeconds").number() < before.at("ttlSeconds").number()),
				"deletion rules that are not in the order of workers, cluster and job")
			before = cmp.Or(condition, before)
		}
	}
}

// validateRayService adds the rules of a RayService to those of its cluster.
func (g *gang) validateRayService() {
	spec := g.source.at("spec")
	timeout := g.source.at("metadata", "annotations", "ray.io/initializing-timeout").filled()
	duration, _ := time.ParseDuration(timeout.text())
	seconds, _ := strconv.Atoi(timeout.text())
	g.refuse(timeout.when(duration <= 0 && seconds <= 0), "a ray.io/initializing-timeout that is no time above 0")
	g.refuse(spec.at("rayClusterConfig", "headGroupSpec", "headService", "metadata", "name").filled(), "a name for a RayService's headService")
	delay := spec.at("rayClusterDeletionDelaySeconds")
	g.refuse(delay.when(delay.number() < 0), "a negative rayClusterDeletionDelaySeconds")

	const incremental = "NewClusterWithIncrementalUpgrade"
	strategy := spec.at("upgradeStrategy", "type")
	g.refuse(strategy.when(!slices.Contains([]string{"None", "NewCluster", incremental}, strategy.text())), "an upgradeStrategy other than None, NewCluster and "+incremental)
	if on, _ := g.rayGate("RayServiceIncrementalUpgrade", true); !on || strategy.text() != incremental {
		return
	}
	g.refuse(strategy.when(!spec.at("rayClusterConfig", "enableInTreeAutoscaling").isTrue()), "an incremental upgrade without autoscaling")
	options := spec.at("upgradeStrategy", "clusterUpgradeOptions")
	surge, step := int64(100), options.at("stepSizePercent")
	if stated := options.at("maxSurgePercent"); stated.given() {
		surge = stated.number()
	}
	g.refuse(strategy.when(!step.given() || step.number() < 0 || step.number() > surge || surge > 100),
		"an incremental upgrade without a stepSizePercent from 0 to maxSurgePercent, which is at most 100")
	g.refuse(strategy.when(options.at("intervalSeconds").number() <= 0 || options.at("gatewayClassName").text() == ""),
		"an incremental upgrade without intervalSeconds and gatewayClassName")
}
