apiVersion: aicr.run/v1beta1
kind: RecipeMetadata
metadata:
  name: h100-eks-ubuntu-training-kubeflow
spec:
  base: h100-eks-ubuntu-training
  criteria:
    service: eks
    accelerator: h100
    os: ubuntu
    intent: training
    platform: kubeflow
  mixins:
    - platform-kubeflow
