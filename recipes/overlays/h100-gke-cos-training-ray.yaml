apiVersion: aicr.run/v1beta1
kind: RecipeMetadata
metadata:
  name: h100-gke-cos-training-ray
spec:
  base: h100-gke-cos-training
  criteria:
    service: gke
    accelerator: h100
    os: cos
    intent: training
    platform: ray
  mixins:
    - platform-ray
  componentRefs:
    - name: volcano
      preManifestFiles:
        - components/gpu-operator/manifests/gke-resource-quota.yaml
  validation:
    deployment:
      checks:
        - ray-operator
      constraints:
        # The first that makes a Volcano gang of a RayJob.
        - name: Deployment.kuberay-operator.version
          value: ">= 1.5.0"
        # For workloads. The first with the fix for CVE-2025-62593.
        - name: ray-version
          value: ">= 2.52.0"
