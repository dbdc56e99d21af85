package testbed

import (
	"context"
	"encoding/json"
	"errors"
	"io"
	"net"
	"net/http"
	"net/http/httptest"
	"sync"

	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/apimachinery/pkg/watch"
)

// A kubelet answers the API server's requests for the logs of simulated pods.
type kubelet struct {
	*httptest.Server
	// logs maps "namespace/pod/container" to text.
	logs sync.Map
}

func startKubelet() *kubelet {
	k, mux := &kubelet{}, http.NewServeMux()
	mux.HandleFunc("GET /containerLogs/{container...}", func(w http.ResponseWriter, r *http.Request) {
		if log, ok := k.logs.Load(r.PathValue("container")); ok {
			_, _ = io.WriteString(w, log.(string))
		}
	})
	k.Server = httptest.NewTLSServer(mux)
	return k
}

func (k *kubelet) port() int32 { return int32(k.Listener.Addr().(*net.TCPAddr).Port) }

// An Outcome is what a simulated container did.
type Outcome struct {
	Log      string
	ExitCode int32
	// KeepsRunning serves the log but does not end the container.
	KeepsRunning bool
}

// Execute plays the containers of pods that start from now on, until stop is
// called. It calls run for each container, one call at a time, and a nil
// outcome leaves that container running. A pod ends when all its containers have.
func (c *Cluster) Execute(run func(*corev1.Pod, corev1.Container) *Outcome) (stop func() error, err error) {
	ctx, cancel := context.WithCancel(context.Background())
	pods, running := c.Client.Resource(corev1.SchemeGroupVersion.WithResource("pods")), "status.phase=Running"
	now, err := pods.List(ctx, metav1.ListOptions{FieldSelector: running, Limit: 1})
	var events watch.Interface
	if err == nil {
		events, err = pods.Watch(ctx, metav1.ListOptions{FieldSelector: running, ResourceVersion: now.GetResourceVersion()})
	}
	if err != nil {
		cancel()
		return nil, err
	}
	done := make(chan error, 1)
	go func() {
		var failures error
		for event := range events.ResultChan() {
			if event.Type == watch.Added {
				failures = errors.Join(failures, c.execute(event.Object.(*unstructured.Unstructured), run))
			}
		}
		done <- failures
	}()
	return sync.OnceValue(func() error { cancel(); return <-done }), nil
}

func (c *Cluster) execute(started *unstructured.Unstructured, run func(*corev1.Pod, corev1.Container) *Outcome) error {
	var pod corev1.Pod
	if err := runtime.DefaultUnstructuredConverter.FromUnstructured(started.Object, &pod); err != nil {
		return err
	}
	status := corev1.PodStatus{Phase: corev1.PodSucceeded, ContainerStatuses: pod.Status.ContainerStatuses}
	ended := 0
	for i, container := range pod.Spec.Containers {
		outcome := run(&pod, container)
		if outcome == nil {
			continue
		}
		c.kubelet.logs.Store(pod.Namespace+"/"+pod.Name+"/"+container.Name, outcome.Log)
		if outcome.KeepsRunning {
			continue
		}
		ended++
		end := &corev1.ContainerStateTerminated{ExitCode: outcome.ExitCode, Reason: "Completed", FinishedAt: metav1.Now()}
		if outcome.ExitCode != 0 {
			status.Phase, end.Reason = corev1.PodFailed, "Error"
		}
		status.ContainerStatuses[i].Ready, status.ContainerStatuses[i].State = false, corev1.ContainerState{Terminated: end}
	}
	if ended == 0 {
		return nil
	}
	if ended < len(pod.Spec.Containers) {
		status.Phase = corev1.PodRunning
	}
	status.Conditions = []corev1.PodCondition{{Type: corev1.PodReady, Status: corev1.ConditionFalse}}
	patch, err := json.Marshal(map[string]corev1.PodStatus{"status": status})
	if err != nil {
		return err
	}
	_, err = c.Client.Resource(corev1.SchemeGroupVersion.WithResource("pods")).Namespace(pod.Namespace).
		Patch(context.Background(), pod.Name, types.MergePatchType, patch, metav1.PatchOptions{}, "status")
	if apierrors.IsNotFound(err) {
		return nil
	}
	return err
}
