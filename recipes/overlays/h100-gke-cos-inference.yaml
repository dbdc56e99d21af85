apiVersion: aicr.run/v1beta1
kind: RecipeMetadata
metadata:
  name: h100-gke-cos-inference
spec:
  base: gke-cos-inference
  criteria:
    service: gke
    accelerator: h100
    os: cos
    intent: inference
  componentRefs:
    - name: gpu-operator
      dependencyRefs: [nodewright-customizations]
      overrides:
        cdi:
          enabled: true
    - name: nodewright-customizations
      manifestFiles:
        - components/nodewright-customizations/manifests/tuning-gke.yaml
      dependencyRefs: [nodewright-operator]
      overrides:
        accelerator: h100
        intent: inference
