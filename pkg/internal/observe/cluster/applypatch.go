package cluster

import (
	"encoding/json"
	"net/http"

	appsv1 "k8s.io/api/apps/v1"
	batchv1 "k8s.io/api/batch/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/util/jsonmergepatch"
	"k8s.io/apimachinery/pkg/util/strategicpatch"

	"github.com/aicr-toolkit/aicr/pkg/internal/observe/kube"
)

// applyPatch is the request of "kubectl apply": it sets what wanted has, and removes what only the last apply had.
// A server-side apply would keep that, since another manager owns it. It has no body if nothing changes.
func applyPatch(wanted *unstructured.Unstructured, stored []byte) (kube.Request, error) {
	request := kube.Request{Method: http.MethodPatch}
	var was metav1.PartialObjectMetadata
	if err := json.Unmarshal(stored, &was); err != nil {
		return request, err
	}
	last := was.Annotations[corev1.LastAppliedConfigAnnotation]
	// The record of the last apply has a map of annotations, and to lack one would remove them all.
	annotations := metav1.ObjectMeta{Annotations: wanted.GetAnnotations()}
	metav1.SetMetaDataAnnotation(&annotations, corev1.LastAppliedConfigAnnotation, last)
	wanted.SetAnnotations(annotations.Annotations)
	modified, err := wanted.MarshalJSON()
	if err != nil {
		return request, err
	}

	var patch json.RawMessage
	if shape := mergesByKey(wanted.GroupVersionKind().GroupKind().String()); shape != nil {
		request.Strategic = true
		patch, err = strategicpatch.CreateThreeWayMergePatch([]byte(last), modified, stored, shape, true)
	} else {
		patch, err = jsonmergepatch.CreateThreeWayJSONMergePatch([]byte(last), modified, stored)
	}
	if string(patch) != "{}" {
		request.Body = patch
	}
	return request, err
}

// mergesByKey has the kinds that hold a pod, whose lists are merged item by item. It is nil for any other.
func mergesByKey(groupKind string) strategicpatch.LookupPatchMeta {
	of, found := map[string]any{
		"Pod": corev1.Pod{}, "Job.batch": batchv1.Job{}, "CronJob.batch": batchv1.CronJob{},
		"Deployment.apps": appsv1.Deployment{}, "StatefulSet.apps": appsv1.StatefulSet{},
	}[groupKind]
	if !found {
		return nil
	}
	shape, _ := strategicpatch.NewPatchMetaFromStruct(of) // each is a struct
	return shape
}
