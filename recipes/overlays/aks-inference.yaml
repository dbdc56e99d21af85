apiVersion: aicr.run/v1beta1
kind: RecipeMetadata
metadata:
  name: aks-inference
spec:
  base: aks
  criteria:
    service: aks
    intent: inference
  mixins:
    - platform-inference
