apiVersion: aicr.run/v1beta1
kind: RecipeMetadata
metadata:
  name: gb200-eks-inference
spec:
  base: eks-inference
  criteria:
    service: eks
    accelerator: gb200
    intent: inference
  componentRefs:
    - name: gpu-operator
      dependencyRefs: [nodewright-customizations]
    - name: nodewright-customizations
      manifestFiles:
        - components/nodewright-customizations/manifests/tuning.yaml
      dependencyRefs: [nodewright-operator]
      overrides:
        accelerator: gb200
        intent: inference
        service: eks
