package probe

import (
	"bytes"
	"context"
	"fmt"
	"os"
	"path/filepath"
	"strings"

	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"

	"github.com/aicr-toolkit/aicr/pkg/internal/observe/nccl"
	"github.com/aicr-toolkit/aicr/pkg/snapshot"
)

func (o Options) makeLogDir() (string, error) {
	if o.LogDir == "" {
		return os.MkdirTemp("", "aicr-logs-")
	}
	return o.LogDir, nil
}

// output returns the log of a pod that has ended, and an error unless it ended well.
func (t *trial) output(ctx context.Context, pod *corev1.Pod) ([]byte, error) {
	end := exited(pod)
	if end == nil {
		return nil, blocked(snapshot.ObstaclePodFailed, "%s: %s: %s", describe(pod), pod.Status.Reason, pod.Status.Message)
	}
	log, err := t.api.read(ctx,
		fmt.Sprintf("%s/%s/log?container=%s&limitBytes=%d", t.path(podKind()), pod.Name, pod.Spec.Containers[0].Name, nccl.MaxSize))
	switch {
	case end.ExitCode != 0:
		said := bytes.TrimSpace(append(log, end.Message...))
		return log, blocked(snapshot.ObstaclePodFailed, "%s exited with %d (%s): %.200s; %s",
			describe(pod), end.ExitCode, end.Reason, said[bytes.LastIndexByte(said, '\n')+1:], t.keep(pod, log))
	case apierrors.IsNotFound(err):
		return nil, blocked(snapshot.ObstacleAPI, "%v", err)
	case err == nil && t.LogDir != "":
		t.keep(pod, log)
	}
	return log, err
}

// keep saves a log on this machine, and says where.
func (t *trial) keep(pod *corev1.Pod, log []byte) string {
	dir, err := t.logDir()
	path := filepath.Join(dir, filepath.Base(strings.TrimPrefix(t.namespace.name, namespacePrefix)+"-"+pod.Name+".log"))
	if err == nil {
		err = os.WriteFile(path, log, 0o600)
	}
	if err != nil {
		t.notef("cannot keep the log of %s: %v", describe(pod), err)
		return "its log was not kept"
	}
	return "its log is in " + path
}
