apiVersion: aicr.run/v1beta1
kind: RecipeMetadata
metadata:
  name: rtx-pro-6000-eks-inference
spec:
  base: eks-inference
  criteria:
    service: eks
    accelerator: rtx-pro-6000
    intent: inference
  componentRefs:
    - name: gpu-operator
      dependencyRefs: [nodewright-customizations]
    - name: nfd
      overrides:
        topologyUpdater:
          enable: true
    - name: nodewright-customizations
      manifestFiles:
        - components/nodewright-customizations/manifests/tuning-generic.yaml
      dependencyRefs: [nodewright-operator]
