apiVersion: aicr.run/v1beta1
kind: RecipeMetadata
metadata:
  name: oke-inference
spec:
  base: oke
  criteria:
    service: oke
    intent: inference
  mixins:
    - platform-inference
