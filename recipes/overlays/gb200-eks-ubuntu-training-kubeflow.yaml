apiVersion: aicr.run/v1beta1
kind: RecipeMetadata
metadata:
  name: gb200-eks-ubuntu-training-kubeflow
spec:
  base: gb200-eks-ubuntu-training
  criteria:
    service: eks
    accelerator: gb200
    os: ubuntu
    intent: training
    platform: kubeflow
  mixins:
    - platform-kubeflow
