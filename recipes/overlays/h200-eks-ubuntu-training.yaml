apiVersion: aicr.run/v1beta1
kind: RecipeMetadata
metadata:
  name: h200-eks-ubuntu-training
spec:
  base: h200-eks-training
  criteria:
    service: eks
    accelerator: h200
    os: ubuntu
    intent: training
  mixins:
    - os-ubuntu
