apiVersion: aicr.run/v1beta1
kind: RecipeMetadata
metadata:
  name: kind-inference
spec:
  base: kind
  criteria:
    service: kind
    intent: inference
  mixins:
    - platform-inference
