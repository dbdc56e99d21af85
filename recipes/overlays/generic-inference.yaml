apiVersion: aicr.run/v1beta1
kind: RecipeMetadata
metadata:
  name: generic-inference
spec:
  base: generic
  criteria:
    service: generic
    intent: inference
  mixins:
    - platform-inference
