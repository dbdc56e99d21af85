apiVersion: aicr.run/v1beta1
kind: RecipeMetadata
metadata:
  name: gke-cos-inference
spec:
  base: gke-cos
  criteria:
    service: gke
    os: cos
    intent: inference
  mixins:
    - platform-inference
