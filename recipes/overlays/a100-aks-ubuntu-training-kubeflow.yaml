apiVersion: aicr.run/v1beta1
kind: RecipeMetadata
metadata:
  name: a100-aks-ubuntu-training-kubeflow
spec:
  base: a100-aks-ubuntu-training
  criteria:
    service: aks
    accelerator: a100
    os: ubuntu
    intent: training
    platform: kubeflow
  mixins:
    - platform-kubeflow
