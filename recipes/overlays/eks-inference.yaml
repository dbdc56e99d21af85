apiVersion: aicr.run/v1beta1
kind: RecipeMetadata
metadata:
  name: eks-inference
spec:
  base: eks
  criteria:
    service: eks
    intent: inference
  mixins:
    - platform-inference
