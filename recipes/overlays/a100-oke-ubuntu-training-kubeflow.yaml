apiVersion: aicr.run/v1beta1
kind: RecipeMetadata
metadata:
  name: a100-oke-ubuntu-training-kubeflow
spec:
  base: a100-oke-ubuntu-training
  criteria:
    service: oke
    accelerator: a100
    os: ubuntu
    intent: training
    platform: kubeflow
  mixins:
    - platform-kubeflow
