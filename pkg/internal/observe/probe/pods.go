package probe

import (
	"cmp"
	"context"
	"fmt"
	"net/http"
	"net/url"
	"slices"
	"strings"
	"time"

	"golang.org/x/sync/errgroup"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/resource"

	"github.com/aicr-toolkit/aicr/pkg/internal/vocab/imageref"
	"github.com/aicr-toolkit/aicr/pkg/snapshot"
)

// The roles of the images that probes run.
const (
	shellImage = "shell"
	cudaImage  = "cuda"
	ncclImage  = "nccl"
)

// ImageRoles are the keys of Options.Images.
func ImageRoles() []string { return []string{shellImage, cudaImage, ncclImage} }

const (
	checkLabel = "aicr-toolkit/check"
	// requests bounds the creates and log reads in flight.
	requests = 16
	// A scheduler may refuse a pod at first, until it has seen the pod's claim or its whole gang.
	refusalGrace = 10 * time.Second
	silenceGrace = 30 * time.Second
)

func (t *trial) image(role, usual string) string {
	given := t.Images[role]
	if given != "" {
		if imageref.Parse(given) != imageref.Parse(usual) {
			t.custom.Store(true)
		}
		return given
	}
	if t.Registry == "" {
		return usual
	}
	ref := imageref.Parse(usual)
	ref.Registry = strings.TrimSuffix(t.Registry, "/")
	return ref.String()
}

func (t *trial) shellPod(name, script string) *corev1.Pod {
	return t.scriptPod(name, t.image(shellImage, "docker.io/library/busybox:1.37"), script)
}

// scriptPod runs a script at the restricted Pod Security level.
func (t *trial) scriptPod(name, image, script string) *corev1.Pod {
	small := corev1.ResourceList{corev1.ResourceCPU: resource.MustParse("10m"), corev1.ResourceMemory: resource.MustParse("32Mi")}
	return t.adopt(name, &corev1.Pod{Spec: corev1.PodSpec{
		SecurityContext: &corev1.PodSecurityContext{
			RunAsNonRoot: new(true), RunAsUser: new(int64(65532)),
			SeccompProfile: &corev1.SeccompProfile{Type: corev1.SeccompProfileTypeRuntimeDefault},
		},
		Containers: []corev1.Container{{
			Name: "probe", Image: image, Command: []string{"sh", "-c", script},
			Resources: corev1.ResourceRequirements{Requests: small},
			SecurityContext: &corev1.SecurityContext{
				AllowPrivilegeEscalation: new(false), Capabilities: &corev1.Capabilities{Drop: []corev1.Capability{"ALL"}},
			},
		}},
	}})
}

func (t *trial) idlePod(name string) *corev1.Pod { return t.shellPod(name, "exec sleep 86400") }

// adopt gives a pod what all of a probe's pods have.
func (t *trial) adopt(name string, pod *corev1.Pod) *corev1.Pod {
	pod.Name = t.check + "-" + name
	put(&pod.Labels, checkLabel, t.check)
	spec := &pod.Spec
	spec.RestartPolicy, spec.TerminationGracePeriodSeconds = corev1.RestartPolicyNever, new(int64(1))
	spec.AutomountServiceAccountToken, spec.EnableServiceLinks = new(false), new(false)
	spec.Tolerations = append(spec.Tolerations, t.tolerations()...)
	if t.PullSecret != nil {
		spec.ImagePullSecrets = append(spec.ImagePullSecrets, corev1.LocalObjectReference{Name: pullSecretName})
	}
	return pod
}

// progress is what a probe knows of the pods that it started.
type progress struct {
	started  []string
	bound    int
	holdGPUs bool
	// owner is the path of an object that would replace a deleted pod.
	owner string
	// since is when a pod was last created or bound. A scheduler with a long queue is not a silent one.
	since time.Time
}

func (p *progress) touch() { p.since = time.Now() }

// lifetime is the seconds until a minute after the probe's deadline.
func lifetime(ctx context.Context) int64 {
	deadline, _ := ctx.Deadline()
	return int64(time.Until(deadline).Seconds()) + 60
}

// start creates pods that the kubelet ends at the probe's deadline, so that a killed run gives its GPUs back.
func (t *trial) start(ctx context.Context, pods ...*corev1.Pod) error {
	// One failure stops no create in flight: an abandoned one could land after the delete that is to undo it.
	group, failed := errgroup.WithContext(ctx)
	group.SetLimit(requests)
	for _, pod := range pods {
		pod.Spec.ActiveDeadlineSeconds = new(lifetime(ctx))
		t.progress.started = append(t.progress.started, pod.Name)
		t.progress.holdGPUs = t.progress.holdGPUs || len(pod.Spec.ResourceClaims)+len(pod.Spec.Containers[0].Resources.Limits) > 0
		group.Go(func() error {
			if failed.Err() != nil {
				return context.Cause(failed)
			}
			return poll(failed, func() (bool, error) {
				err := t.create(ctx, podKind(), pod)
				if says(err, `serviceaccount "default" not found`) { // a new namespace gets it a moment later
					return false, nil
				}
				return true, err
			})
		})
	}
	defer t.progress.touch()
	return group.Wait()
}

func (t *trial) podsPath() string {
	return t.path(podKind()) + "?labelSelector=" + url.QueryEscape(checkLabel+"="+t.check)
}

// follow shows done the probe's pods, by name, until it is content. It ends at once for an image that cannot be had.
func (t *trial) follow(ctx context.Context, done func(map[string]*corev1.Pod) (bool, error)) error {
	var list corev1.PodList
	err := poll(ctx, func() (bool, error) {
		var fresh corev1.PodList
		if err := t.api.get(ctx, t.podsPath(), &fresh); err != nil {
			return false, err
		}
		list = fresh
		pods, err := t.look(list.Items)
		if err != nil {
			return false, err
		}
		return done(pods)
	})
	if i := slices.IndexFunc(list.Items, func(p corev1.Pod) bool { return !ended(&p) }); i >= 0 && obstacleOf(err) == snapshot.ObstacleDeadline {
		return fmt.Errorf("%w, and %s was still %s", err, describe(&list.Items[i]), list.Items[i].Status.Phase)
	}
	return err
}

func (t *trial) look(list []corev1.Pod) (map[string]*corev1.Pod, error) {
	pods, bound := map[string]*corev1.Pod{}, 0
	for i := range list {
		pod := &list[i]
		pods[pod.Name] = pod
		if pod.Spec.NodeName != "" {
			bound++
		}
		if err := t.noteImages(pod); err != nil {
			return nil, err
		}
	}
	if bound != t.progress.bound {
		t.progress.bound = bound
		t.progress.touch()
	}
	for _, name := range t.progress.started {
		if pods[name] == nil {
			return nil, blocked(snapshot.ObstacleAPI, "pod %s was evicted or deleted", name)
		}
	}
	return pods, nil
}

// noteImages records the digests that ran, and reports an image that cannot be had.
func (t *trial) noteImages(pod *corev1.Pod) error {
	containers := slices.Concat(pod.Spec.InitContainers, pod.Spec.Containers)
	for _, status := range slices.Concat(pod.Status.InitContainerStatuses, pod.Status.ContainerStatuses) {
		i := slices.IndexFunc(containers, func(c corev1.Container) bool { return c.Name == status.Name })
		if i < 0 {
			continue
		}
		if w := status.State.Waiting; w != nil && strings.Contains(w.Reason, "Image") {
			return blocked(snapshot.ObstacleImage, "%s for %s: %s: %s", containers[i].Image, describe(pod), w.Reason, w.Message)
		}
		_, digest, _ := strings.Cut(status.ImageID, "@")
		if ran := (snapshot.Container{Image: containers[i].Image, Digest: digest}); status.ImageID != "" && !slices.Contains(t.attempt.Images, ran) {
			t.attempt.Images = append(t.attempt.Images, ran)
			slices.SortFunc(t.attempt.Images, func(a, b snapshot.Container) int { return cmp.Compare(a.Image+a.Digest, b.Image+b.Digest) })
		}
	}
	return nil
}

// trouble reports a pod that will not start.
func (t *trial) trouble(pod *corev1.Pod) error {
	for _, status := range slices.Concat(pod.Status.InitContainerStatuses, pod.Status.ContainerStatuses) {
		if w := status.State.Waiting; w != nil && (strings.HasSuffix(w.Reason, "Error") || w.Reason == "CrashLoopBackOff") {
			return blocked(snapshot.ObstaclePodFailed, "%s: %s: %s", describe(pod), w.Reason, w.Message)
		}
	}
	why, refused := refusal(pod)
	switch waited := time.Since(t.progress.since); {
	case refused && waited > refusalGrace:
		return blocked(snapshot.ObstacleUnschedulable, "%s: %s", describe(pod), why)
	case pod.Spec.NodeName == "" && waited > silenceGrace:
		return blocked(snapshot.ObstacleIgnored, "%s did nothing with %s for %s", pod.Spec.SchedulerName, describe(pod), silenceGrace)
	}
	return nil
}

func condition(pod *corev1.Pod, kind corev1.PodConditionType) corev1.PodCondition {
	for _, c := range pod.Status.Conditions {
		if c.Type == kind {
			return c
		}
	}
	return corev1.PodCondition{}
}

func refusal(pod *corev1.Pod) (why string, refused bool) {
	c := condition(pod, corev1.PodScheduled)
	return c.Message, pod.Spec.NodeName == "" && c.Status == corev1.ConditionFalse
}

func ready(pod *corev1.Pod) bool {
	return condition(pod, corev1.PodReady).Status == corev1.ConditionTrue
}

// exited returns how a pod's first container ended. An injected sidecar may keep the pod itself running.
func exited(pod *corev1.Pod) *corev1.ContainerStateTerminated {
	for _, status := range pod.Status.ContainerStatuses {
		if status.Name == pod.Spec.Containers[0].Name {
			return status.State.Terminated
		}
	}
	return nil
}

func ended(pod *corev1.Pod) bool { return exited(pod) != nil || pod.Status.Phase == corev1.PodFailed }

func describe(pod *corev1.Pod) string {
	if pod.Spec.NodeName == "" {
		return "pod " + pod.Name
	}
	return "pod " + pod.Name + " on " + pod.Spec.NodeName
}

// await starts pods and returns them, in order, once each has reached a state.
func (t *trial) await(ctx context.Context, reached func(*corev1.Pod) bool, pods ...*corev1.Pod) ([]*corev1.Pod, error) {
	if err := t.start(ctx, pods...); err != nil {
		return nil, err
	}
	now := slices.Clone(pods)
	return now, t.follow(ctx, func(all map[string]*corev1.Pod) (bool, error) {
		done := true
		for i, pod := range pods {
			now[i] = all[pod.Name]
			if reached(now[i]) {
				continue
			}
			done = false
			if ended(now[i]) {
				return false, t.endedEarly(ctx, now[i])
			}
			if err := t.trouble(now[i]); err != nil {
				return false, err
			}
		}
		return done, nil
	})
}

func (t *trial) endedEarly(ctx context.Context, pod *corev1.Pod) error {
	_, err := t.output(ctx, pod)
	return cmp.Or(err, blocked(snapshot.ObstaclePodFailed, "%s ended early", describe(pod)))
}

// releaseGPUs frees what the probe's unfinished pods hold, for the next probe.
// If that fails, the next one says that its pods find no room.
func (t *trial) releaseGPUs(ctx context.Context) {
	if !t.progress.holdGPUs {
		return
	}
	ctx, cancel := context.WithTimeout(ctx, time.Minute)
	defer cancel()
	unfinished := t.podsPath() + "&fieldSelector=" + url.QueryEscape("status.phase!=Succeeded,status.phase!=Failed")
	if t.progress.owner != "" {
		_ = t.api.send(ctx, http.MethodDelete, t.progress.owner, nil)
	}
	// The delete is repeated, since a create that timed out may still land.
	_ = poll(ctx, func() (bool, error) {
		if err := t.api.send(ctx, http.MethodDelete, unfinished, nil); err != nil {
			return false, err
		}
		var left corev1.PodList
		err := t.api.get(ctx, unfinished, &left)
		return len(left.Items) == 0, err
	})
}
