apiVersion: aicr.run/v1beta1
kind: RecipeMetadata
metadata:
  name: gb200-oke-ubuntu-training-kubeflow
spec:
  base: gb200-oke-ubuntu-training
  criteria:
    service: oke
    accelerator: gb200
    os: ubuntu
    intent: training
    platform: kubeflow
  mixins:
    - platform-kubeflow
