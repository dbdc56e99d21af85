apiVersion: aicr.run/v1beta1
kind: RecipeMetadata
metadata:
  name: h100-generic-inference
spec:
  base: generic-inference
  criteria:
    service: generic
    accelerator: h100
    intent: inference
