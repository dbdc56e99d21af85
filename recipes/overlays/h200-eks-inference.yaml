# H200 takes the tuning profile of H100.
apiVersion: aicr.run/v1beta1
kind: RecipeMetadata
metadata:
  name: h200-eks-inference
spec:
  base: eks-inference
  criteria:
    service: eks
    accelerator: h200
    intent: inference
  componentRefs:
    - name: gpu-operator
      dependencyRefs: [nodewright-customizations]
    - name: nodewright-customizations
      manifestFiles:
        - components/nodewright-customizations/manifests/tuning.yaml
      dependencyRefs: [nodewright-operator]
      overrides:
        accelerator: h100
        intent: inference
        service: eks
