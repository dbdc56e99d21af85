apiVersion: aicr.run/v1beta1
kind: RecipeMetadata
metadata:
  name: h200-eks-ubuntu-inference
spec:
  base: h200-eks-inference
  criteria:
    service: eks
    accelerator: h200
    os: ubuntu
    intent: inference
  mixins:
    - os-ubuntu
