package probe

import (
	"context"
	"net/http"
	"regexp"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"

	"github.com/aicr-toolkit/aicr/pkg/recipe"
	"github.com/aicr-toolkit/aicr/pkg/snapshot"
)

// An operator is an AI operator, with a way to make it show that it is at work.
type operator struct {
	component string
	kind      kind
	// invalid is a spec that the CRD's schema lets through and only the operator's
	// webhook refuses. It is nil for an operator that has no webhook.
	invalid object
}

func operatorsOf(r *recipe.Recipe) []operator {
	return slices.DeleteFunc([]operator{
		{"dynamo-platform", kind{"nvidia.com/v1alpha1", "DynamoGraphDeployment", "dynamographdeployments"}, object{"services": object{}}},
		{"kubeflow-trainer", kind{"trainer.kubeflow.org/v1alpha1", "TrainJob", "trainjobs"}, object{"runtimeRef": object{"name": "aicr-no-such-runtime"}}},
		{"kuberay-operator", kind{"ray.io/v1", "RayCluster", "rayclusters"}, nil},
	}, func(o operator) bool { return r.Component(o.component) == nil })
}

func (t *trial) controllers(ctx context.Context) error {
	for _, o := range operatorsOf(t.Recipe) {
		try := t.offerInvalid
		if o.invalid == nil {
			try = t.offerSuspended
		}
		reaction, err := try(ctx, o)
		if err != nil {
			return err
		}
		t.record(func(seen *snapshot.Probes) { put(&seen.Controllers, o.component, reaction) })
	}
	return nil
}

func (t *trial) offerInvalid(ctx context.Context, o operator) (snapshot.Reaction, error) {
	if err := t.namespace.open(ctx); err != nil {
		return "", err
	}
	return reactionTo(t.api.send(ctx, http.MethodPost, t.path(o.kind)+"?dryRun=All", o.kind.object(t.check, o.invalid)), o.kind)
}

var webhookAnswer = regexp.MustCompile(`(admission|failed calling) webhook "([^"]+)"`)

// reactionTo counts only a webhook that is named for the kind: a refusal by RBAC,
// by the schema or by a policy engine says nothing of the operator.
func reactionTo(err error, k kind) (snapshot.Reaction, error) {
	if err == nil {
		return snapshot.ReactionAdmitted, nil
	}
	switch answer := webhookAnswer.FindStringSubmatch(err.Error()); {
	case answer == nil || !strings.Contains(answer[2], strings.ToLower(k.name)):
		return "", err
	case answer[1] == "admission":
		return snapshot.ReactionRejected, nil
	}
	return snapshot.ReactionWebhookDown, nil
}

// offerSuspended creates a RayCluster that starts no pod, and waits for its status.
func (t *trial) offerSuspended(ctx context.Context, o operator) (snapshot.Reaction, error) {
	head := object{"rayStartParams": object{}, "template": corev1.PodTemplateSpec{Spec: t.idlePod("").Spec}}
	if err := t.create(ctx, o.kind, o.kind.object(t.check, object{"suspend": true, "headGroupSpec": head})); err != nil {
		return "", err
	}
	err := poll(ctx, func() (bool, error) {
		var cluster struct{ Status object }
		err := t.api.get(ctx, t.path(o.kind)+"/"+t.check, &cluster)
		return len(cluster.Status) > 0, err
	})
	if err != nil {
		return snapshot.ReactionNone, unlessLate(err)
	}
	return snapshot.ReactionReconciled, nil
}
