apiVersion: aicr.run/v1beta1
kind: RecipeMetadata
metadata:
  name: h100-gke-cos-training-kubeflow
spec:
  base: h100-gke-cos-training
  criteria:
    service: gke
    accelerator: h100
    os: cos
    intent: training
    platform: kubeflow
  mixins:
    - platform-kubeflow
