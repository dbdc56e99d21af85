apiVersion: aicr.run/v1beta1
kind: RecipeMetadata
metadata:
  name: generic-training
spec:
  base: generic
  criteria:
    service: generic
    intent: training
  validation:
    conformance:
      checks:
        - gang-scheduling
