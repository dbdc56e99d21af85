package probe

import (
	"context"
	"crypto/rand"
	"fmt"
	"net/http"
	"strings"
	"sync"
	"time"

	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/aicr-toolkit/aicr/pkg/internal/observe/kube"
	"github.com/aicr-toolkit/aicr/pkg/internal/vocab/probing"
)

const (
	// namespacePrefix starts the name of each run's namespace.
	namespacePrefix = "aicr-probe-"
	// runLabel holds the namespace's own name, so a label copied to another namespace marks nothing.
	runLabel   = "aicr-toolkit/run"
	namespaces = "/api/v1/namespaces"

	pullSecretName = "pull"
	heartbeat      = time.Second
	setupLimit     = 30 * time.Second
	removalLimit   = 2 * time.Minute
)

func leaseKind() kind { return kind{"coordination.k8s.io/v1", "Lease", "leases"} }

// A namespace holds all that one run creates. It is made when first needed.
type namespace struct {
	run  *run
	name string

	once sync.Once
	err  error
	// mayExist is also set after a create whose answer was lost.
	mayExist bool
	stopBeat func()
}

func newNamespace(r *run) *namespace {
	return &namespace{run: r, name: namespacePrefix + strings.ToLower(rand.Text()[:10]), stopBeat: func() {}}
}

// open does not stop for an interrupt: a create that is abandoned could take
// effect after the delete that is meant to undo it.
func (n *namespace) open(ctx context.Context) error {
	n.once.Do(func() {
		ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), setupLimit)
		defer cancel()
		n.err = n.create(ctx)
	})
	return n.err
}

func (n *namespace) create(ctx context.Context) error {
	api := n.run.api
	err := api.send(ctx, http.MethodPost, namespaces, corev1.Namespace{ObjectMeta: metav1.ObjectMeta{
		Name: n.name,
		Labels: map[string]string{
			"app.kubernetes.io/managed-by": "aicr", runLabel: n.name, probing.GatewayLabel: "true",
			"pod-security.kubernetes.io/enforce": podSecurity(n.run.Templates),
		},
	}})
	n.mayExist = kube.StatusCode(err)/100 != 4
	if err != nil {
		return err
	}
	n.run.Notef("Probing in namespace %s.", n.name)
	if err := api.send(ctx, http.MethodPost, leaseKind().in(n.name), leaseKind().object(probing.Heartbeat, renewal())); err != nil {
		return err
	}
	beating, stop := context.WithCancel(context.WithoutCancel(ctx))
	var beat sync.WaitGroup
	beat.Go(func() { n.beat(beating) })
	n.stopBeat = func() { stop(); beat.Wait() }
	if n.run.PullSecret == nil {
		return nil
	}
	return api.send(ctx, http.MethodPost, secretKind().in(n.name), corev1.Secret{
		ObjectMeta: metav1.ObjectMeta{Name: pullSecretName},
		Type:       corev1.SecretTypeDockerConfigJson, Data: map[string][]byte{corev1.DockerConfigJsonKey: n.run.PullSecret},
	})
}

func renewal() object { return object{"renewTime": metav1.NowMicro()} }

// beat shows 'aicr cleanup' that the run is alive. A beat that is lost is made up for by the next.
func (n *namespace) beat(ctx context.Context) {
	for sleep(ctx, heartbeat) == nil {
		_ = n.run.api.send(ctx, http.MethodPatch, leaseKind().in(n.name)+"/"+probing.Heartbeat, object{"spec": renewal()})
	}
}

func (n *namespace) close(ctx context.Context) error {
	n.stopBeat()
	switch {
	case !n.mayExist:
		return nil
	case n.run.Keep:
		n.run.Notef("Namespace %s is kept; 'aicr cleanup' removes it.", n.name)
		return nil
	}
	n.run.Notef("Removing namespace %s.", n.name)
	return n.run.api.remove(ctx, n.name)
}

// remove deletes a namespace and waits until it is gone.
func (a *api) remove(ctx context.Context, name string) error {
	ctx, cancel := context.WithTimeoutCause(ctx, removalLimit, fmt.Errorf("it is not gone after %s", removalLimit))
	defer cancel()
	err := a.send(ctx, http.MethodDelete, namespaces+"/"+name, nil)
	// Some servers answer with a conflict for one that is already being deleted.
	if err == nil || apierrors.IsConflict(err) {
		err = poll(ctx, func() (bool, error) { return false, a.stuck(ctx, name) })
	}
	err = unlessMissing(err)
	if err != nil {
		return fmt.Errorf("namespace %s is left behind: %w; run 'aicr cleanup' later", name, err)
	}
	return nil
}

// stuck reports a deletion that waiting will not finish.
func (a *api) stuck(ctx context.Context, name string) error {
	var ns corev1.Namespace
	if err := a.get(ctx, namespaces+"/"+name, &ns); err != nil {
		return err
	}
	for _, c := range ns.Status.Conditions {
		if c.Type == corev1.NamespaceDeletionDiscoveryFailure && c.Status == corev1.ConditionTrue {
			return fmt.Errorf("its deletion waits for an API that is down (%s)", c.Message)
		}
	}
	return nil
}
