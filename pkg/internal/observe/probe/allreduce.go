package probe

import (
	"context"
	"crypto/ecdsa"
	"crypto/elliptic"
	"crypto/rand"
	"crypto/sha256"
	"crypto/x509"
	"encoding/pem"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/aicr-toolkit/aicr/pkg/internal/base/yamldoc"
	"github.com/aicr-toolkit/aicr/pkg/internal/observe/nccl"
	"github.com/aicr-toolkit/aicr/pkg/snapshot"
)

// Import records the log of a run made elsewhere as a check's observation.
func Import(seen *snapshot.Probes, check, file string) error {
	log, err := yamldoc.ReadFile(file, nccl.MaxSize)
	if err != nil {
		return err
	}
	run, err := nccl.Parse(log)
	var attempt snapshot.Attempt
	if errors.Is(err, nccl.ErrNoRows) {
		attempt = snapshot.Attempt{Obstacle: snapshot.ObstacleNoRows, Detail: file}
	} else if err != nil {
		return fmt.Errorf("%s: %w; pass what all_reduce_perf printed", file, err)
	}
	put(&seen.Attempts, check, attempt)
	run.Imported, run.Digest = true, fmt.Sprintf("sha256:%x", sha256.Sum256(log))
	put(&seen.AllReduce, check, run)
	return nil
}

// allReduce starts a peer on every node but one, then on that one a leader,
// which is told their addresses. So it needs neither an operator nor DNS.
func (t *trial) allReduce(ctx context.Context) error {
	template := t.Templates[t.check]
	nodes, err := t.jobNodes(template)
	if err != nil {
		return err
	}
	if template.custom {
		t.custom.Store(true)
	}
	t.notef("running the %s job on %d of the GPU nodes", template.name, len(nodes))
	if err := t.prepareJob(ctx, template); err != nil {
		return err
	}
	var peers []*corev1.Pod
	for i := 1; i < len(nodes); i++ {
		peers = append(peers, t.jobPod(template, nodes, i, nil))
	}
	peers, err = t.await(ctx, ready, peers...)
	if err != nil {
		return err
	}
	leader, err := t.await(ctx, ended, t.jobPod(template, nodes, 0, peers))
	if err != nil {
		return err
	}
	log, err := t.output(ctx, leader[0])
	if err != nil {
		return err
	}
	t.attempt.Detail = t.keep(leader[0], log)
	run, err := nccl.Parse(log)
	if errors.Is(err, nccl.ErrNoRows) {
		return blocked(snapshot.ObstacleNoRows, "%s", t.attempt.Detail)
	} else if err != nil {
		return blocked(snapshot.ObstacleOutput, "%v; %s", err, t.attempt.Detail)
	}
	run.Template, run.Digest, run.InstanceType = template.name, template.digest, nodes[0].label(snapshot.LabelInstanceType)
	run.Nodes, run.GPUsPerNode = len(nodes), int(nodes[0].Allocatable[gpuResource])
	t.record(func(seen *snapshot.Probes) { put(&seen.AllReduce, t.check, run) })
	return nil
}

// jobNodes picks the largest set of idle nodes of one shape. NCCL needs a whole GPU for each rank.
func (t *trial) jobNodes(template *Template) ([]node, error) {
	nodes, coverage, err := t.nodes(undivided)
	if err != nil {
		return nil, err
	}
	sets := alike(nodes, func(n node) string {
		shape := fmt.Sprint(n.Allocatable[gpuResource], " ", n.group.Product(), " ", n.label(snapshot.LabelInstanceType))
		if template.ComputeDomain {
			return shape + " " + n.label(snapshot.LabelClique)
		}
		return shape
	})
	nodes = t.cover(sets[0], coverage)
	if len(nodes) < template.minNodes {
		return nil, blocked(snapshot.ObstacleNoNodes, "the job needs %d idle nodes of one shape", template.minNodes)
	}
	for _, name := range append([]string{gpuResource}, template.WholeNode...) {
		if i := slices.IndexFunc(nodes, func(n node) bool { return n.Allocatable[name] == 0 }); i >= 0 {
			return nil, blocked(snapshot.ObstacleAbsent, "node %s offers no %s", nodes[i].Name, name)
		}
	}
	if i := slices.IndexFunc(nodes, func(n node) bool { return template.sharedDevice(n) == "" }); i >= 0 && len(template.OneOf) > 0 {
		return nil, blocked(snapshot.ObstacleAbsent, "node %s offers no %s", nodes[i].Name, strings.Join(template.OneOf, " or "))
	}
	return nodes, nil
}

// prepareJob creates the script, a key for this job's SSH, and the ComputeDomain.
func (t *trial) prepareJob(ctx context.Context, template *Template) error {
	key, err := ecdsa.GenerateKey(elliptic.P256(), rand.Reader)
	if err != nil {
		return err
	}
	der, err := x509.MarshalECPrivateKey(key)
	if err != nil {
		return err
	}
	err = t.create(ctx, secretKind(), corev1.Secret{ObjectMeta: metav1.ObjectMeta{Name: t.check}, Data: map[string][]byte{
		"launch.sh": template.script, "key": pem.EncodeToMemory(&pem.Block{Type: "EC PRIVATE KEY", Bytes: der}),
	}})
	if err != nil || !template.ComputeDomain {
		return err
	}
	return t.createComputeDomain(ctx)
}

// jobPod is the pod for one of the nodes. The first node's is the leader.
func (t *trial) jobPod(template *Template, nodes []node, index int, peers []*corev1.Pod) *corev1.Pod {
	own, n := template.Pod.DeepCopy(), nodes[index]
	pod := t.adopt(strconv.Itoa(index), &corev1.Pod{ObjectMeta: own.ObjectMeta, Spec: own.Spec})
	spec, main := &pod.Spec, &pod.Spec.Containers[0]
	spec.Affinity = onNodes(n)
	for _, others := range [][]corev1.Container{spec.InitContainers, spec.Containers[1:]} {
		for i := range others {
			others[i].Image = t.image("", others[i].Image)
		}
	}
	main.Image = t.image(ncclImage, main.Image)

	if main.Resources.Limits == nil {
		main.Resources.Limits = corev1.ResourceList{}
	}
	for _, name := range append([]string{gpuResource}, template.WholeNode...) {
		main.Resources.Limits[corev1.ResourceName(name)] = quantity(n.Allocatable[name])
	}
	if name := template.sharedDevice(n); name != "" {
		main.Resources.Limits[corev1.ResourceName(name)] = quantity(1)
	}
	if template.ComputeDomain {
		t.claimChannel(pod)
	}
	spec.Volumes = append(spec.Volumes, corev1.Volume{Name: "aicr", VolumeSource: corev1.VolumeSource{
		Secret: &corev1.SecretVolumeSource{SecretName: t.check},
	}})
	main.VolumeMounts = append(main.VolumeMounts, corev1.VolumeMount{Name: "aicr", MountPath: "/aicr"})

	role, addresses := "peer", make([]string, len(peers))
	if index == 0 {
		role, main.ReadinessProbe = "leader", nil
	}
	for i, peer := range peers {
		addresses[i] = peer.Status.PodIP
	}
	main.Env = append(main.Env,
		corev1.EnvVar{Name: "AICR_ROLE", Value: role},
		corev1.EnvVar{Name: "AICR_PEERS", Value: strings.Join(addresses, " ")},
		corev1.EnvVar{Name: "AICR_GPUS_PER_NODE", Value: strconv.FormatInt(n.Allocatable[gpuResource], 10)},
		corev1.EnvVar{Name: "AICR_TRANSPORT", Value: strings.TrimPrefix(strings.TrimPrefix(t.check, AllReduceCheck), "-")},
	)
	return pod
}
