apiVersion: aicr.run/v1beta1
kind: RecipeMetadata
metadata:
  name: gke-cos-training
spec:
  base: gke-cos
  criteria:
    service: gke
    os: cos
    intent: training
