apiVersion: aicr.run/v1beta1
kind: RecipeMetadata
metadata:
  name: h200-eks-ubuntu-training-kubeflow
spec:
  base: h200-eks-ubuntu-training
  criteria:
    service: eks
    accelerator: h200
    os: ubuntu
    intent: training
    platform: kubeflow
  mixins:
    - platform-kubeflow
