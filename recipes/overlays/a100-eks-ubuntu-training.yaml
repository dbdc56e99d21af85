apiVersion: aicr.run/v1beta1
kind: RecipeMetadata
metadata:
  name: a100-eks-ubuntu-training
spec:
  base: a100-eks-training
  criteria:
    service: eks
    accelerator: a100
    os: ubuntu
    intent: training
  mixins:
    - os-ubuntu
