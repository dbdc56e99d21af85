apiVersion: aicr.run/v1beta1
kind: RecipeMetadata
metadata:
  name: a100-gke-cos-training-kubeflow
spec:
  base: a100-gke-cos-training
  criteria:
    service: gke
    accelerator: a100
    os: cos
    intent: training
    platform: kubeflow
  mixins:
    - platform-kubeflow
