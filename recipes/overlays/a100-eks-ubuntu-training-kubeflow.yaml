apiVersion: aicr.run/v1beta1
kind: RecipeMetadata
metadata:
  name: a100-eks-ubuntu-training-kubeflow
spec:
  base: a100-eks-ubuntu-training
  criteria:
    service: eks
    accelerator: a100
    os: ubuntu
    intent: training
    platform: kubeflow
  mixins:
    - platform-kubeflow
