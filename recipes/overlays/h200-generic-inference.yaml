apiVersion: aicr.run/v1beta1
kind: RecipeMetadata
metadata:
  name: h200-generic-inference
spec:
  base: generic-inference
  criteria:
    service: generic
    accelerator: h200
    intent: inference
