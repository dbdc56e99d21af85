apiVersion: aicr.run/v1beta1
kind: RecipeMetadata
metadata:
  name: b200-gke-cos-inference
spec:
  base: gke-cos-inference
  criteria:
    service: gke
    accelerator: b200
    os: cos
    intent: inference
  componentRefs:
    - name: gpu-operator
      dependencyRefs: [nodewright-customizations]
      overrides:
        cdi:
          enabled: true
        # No effect: it runs in the driver's pod, and COS has none.
        gdrcopy:
          enabled: true
    - name: nfd
      overrides:
        topologyUpdater:
          enable: true
    - name: nodewright-customizations
      manifestFiles:
        - components/nodewright-customizations/manifests/tuning-gke.yaml
      dependencyRefs: [nodewright-operator]
      overrides:
        accelerator: b200
        intent: inference
