apiVersion: aicr.run/v1beta1
kind: RecipeMetadata
metadata:
  name: gb200-eks-ubuntu-inference
spec:
  base: gb200-eks-inference
  criteria:
    service: eks
    accelerator: gb200
    os: ubuntu
    intent: inference
  mixins:
    - os-ubuntu
