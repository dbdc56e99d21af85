apiVersion: aicr.run/v1beta1
kind: RecipeMetadata
metadata:
  name: b200-gke-cos-training-kubeflow
spec:
  base: b200-gke-cos-training
  criteria:
    service: gke
    accelerator: b200
    os: cos
    intent: training
    platform: kubeflow
  mixins:
    - platform-kubeflow
