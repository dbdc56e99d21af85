apiVersion: aicr.run/v1beta1
kind: RecipeMetadata
metadata:
  name: gb200-eks-ubuntu-training
spec:
  base: gb200-eks-training
  criteria:
    service: eks
    accelerator: gb200
    os: ubuntu
    intent: training
  mixins:
    - os-ubuntu
