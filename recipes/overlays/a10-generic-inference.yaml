apiVersion: aicr.run/v1beta1
kind: RecipeMetadata
metadata:
  name: a10-generic-inference
spec:
  base: generic-inference
  criteria:
    service: generic
    accelerator: a10
    intent: inference
