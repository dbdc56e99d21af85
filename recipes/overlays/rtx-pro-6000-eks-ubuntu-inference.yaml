apiVersion: aicr.run/v1beta1
kind: RecipeMetadata
metadata:
  name: rtx-pro-6000-eks-ubuntu-inference
spec:
  base: rtx-pro-6000-eks-inference
  criteria:
    service: eks
    accelerator: rtx-pro-6000
    os: ubuntu
    intent: inference
  mixins:
    - os-ubuntu
