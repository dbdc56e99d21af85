apiVersion: aicr.run/v1beta1
kind: RecipeMetadata
metadata:
  name: l4-generic-inference
spec:
  base: generic-inference
  criteria:
    service: generic
    accelerator: l4
    intent: inference
