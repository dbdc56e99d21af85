package cluster

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"
	"sync"
	"time"

	"golang.org/x/sync/errgroup"
	corev1 "k8s.io/api/core/v1"

	"github.com/aicr-toolkit/aicr/pkg/snapshot"
)

// concurrency bounds the requests for a snapshot's many small lists.
const concurrency = 8

// observation is a snapshot in the making.
type observation struct {
	client *Client
	group  *errgroup.Group
	// readers are by the key of their list.
	readers map[string][]*reader

	mu       sync.Mutex
	snapshot *snapshot.Snapshot
	builtins map[string]snapshot.State
	nodes    []snapshot.NodeSighting
	pods     podTotals
}

// Observe reads the cluster, one list per kind and all at once. A list that is
// forbidden or not served is recorded as such; any other failure fails the whole.
func (c *Client) Observe(ctx context.Context, needs snapshot.Needs) (*snapshot.Snapshot, error) {
	s := &snapshot.Snapshot{
		Metadata: snapshot.Metadata{CapturedAt: time.Now().UTC().Truncate(time.Second), Revision: snapshot.Revision},
		Lists:    map[string]snapshot.List{},
	}
	readers, err := readersByList(needs.Rules)
	if err != nil {
		return nil, err
	}
	defer c.noteDelay(ctx)()

	// Alone and first: it opens the one connection that the lists then share.
	var version struct{ GitVersion, Platform string }
	if err := c.getJSON(ctx, "/version", acceptJSON, &version); err != nil {
		return nil, fmt.Errorf("cluster %s: %w", c.api.Server.Redacted(), err)
	}
	s.Server = snapshot.Server{Version: version.GitVersion, Platform: version.Platform}

	group, ctx := errgroup.WithContext(ctx)
	o := &observation{client: c, group: group, readers: readers, snapshot: s, builtins: map[string]snapshot.State{}}
	addWorkloads := func(found []snapshot.Workload) { s.Workloads = append(s.Workloads, found...) }
	builtin(ctx, o, snapshot.ListPods, reduced(podFields(), decoded((*podTotals).add)), func(pods podTotals) { o.pods = pods })
	builtin(ctx, o, snapshot.ListNodes, reduced(nodeFields(), decoded(addNode)), func(nodes []snapshot.NodeSighting) { o.nodes = nodes })
	builtin(ctx, o, snapshot.ListNamespaces, decoded(addNamespace), o.setNamespaces)
	builtin(ctx, o, snapshot.WorkloadList("Deployment"), decoded(addDeployment), addWorkloads)
	builtin(ctx, o, snapshot.WorkloadList("DaemonSet"), decoded(addDaemonSet), addWorkloads)
	builtin(ctx, o, snapshot.WorkloadList("StatefulSet"), decoded(addStatefulSet), addWorkloads)
	group.Go(func() error { return o.objects(ctx, needs) })
	if err := group.Wait(); err != nil {
		return nil, fmt.Errorf("cluster %s: %w", c.api.Server.Redacted(), err)
	}
	o.join(needs)
	return s, nil
}

// builtin lists one of the kinds that every snapshot has.
func builtin[A any](ctx context.Context, o *observation, key string, add func(*A, item) error, keep func(A)) {
	o.group.Go(func() error {
		from := source{path: listPath(key, "v1", ""), accept: acceptProtobuf, builtin: true}
		all, state, err := list(ctx, o.client, from, add)
		o.mu.Lock()
		defer o.mu.Unlock()
		o.builtins[key] = state
		keep(all)
		return err
	})
}

func addNamespace(all *[]corev1.Namespace, n *corev1.Namespace) {
	kept := corev1.Namespace{Status: corev1.NamespaceStatus{Phase: n.Status.Phase}}
	kept.Name, kept.UID = n.Name, n.UID
	*all = append(*all, kept)
}

func (o *observation) setNamespaces(all []corev1.Namespace) {
	o.snapshot.Namespaces = map[string]string{}
	for i := range all {
		o.snapshot.Namespaces[all[i].Name] = string(all[i].Status.Phase)
		if all[i].Name == "kube-system" {
			o.snapshot.Metadata.ClusterUID = string(all[i].UID)
		}
	}
}

// join gives the nodes and the workloads what was counted of their pods.
func (o *observation) join(needs snapshot.Needs) {
	s := o.snapshot
	for key, state := range o.builtins {
		// A need may have listed the same type, for its fields. They stay if both lists came.
		if state != snapshot.Listed || s.Lists[key].State != snapshot.Listed {
			s.Lists[key] = snapshot.List{State: state}
		}
	}
	for i := range o.nodes {
		o.nodes[i].Used = o.pods.used[o.nodes[i].Name]
		o.nodes[i].Daemons = o.pods.tenants.platform[o.nodes[i].Name]
	}
	s.SetNodes(o.nodes, needs.Platforms)
	o.joinRules()
	for key, l := range s.Lists {
		_, namespace, _ := strings.Cut(key, "/")
		if l.State == snapshot.Forbidden && o.lacksNamespace(namespace) {
			l.State = snapshot.Listed
			s.Lists[key] = l
		}
	}
	slices.SortFunc(s.Workloads, func(a, b snapshot.Workload) int {
		return cmp.Or(cmp.Compare(a.Namespace, b.Namespace), cmp.Compare(a.Kind, b.Kind), cmp.Compare(a.Name, b.Name))
	})
	if s.State(snapshot.ListPods) != snapshot.Listed {
		return
	}
	s.Images = o.pods.images.sorted()
	s.Running = o.pods.tenants.sorted()
	placed := newPlacement(s, &o.pods)
	for i := range s.Workloads {
		placed.place(&s.Workloads[i])
	}
}

// lacksNamespace excuses a forbidden list: no Role can be granted in a namespace
// that is not there, and there is nothing to list in it.
func (o *observation) lacksNamespace(name string) bool {
	return name != "" && o.snapshot.State(snapshot.ListNamespaces) == snapshot.Listed && o.snapshot.Namespaces[name] == ""
}
