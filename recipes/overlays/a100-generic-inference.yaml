apiVersion: aicr.run/v1beta1
kind: RecipeMetadata
metadata:
  name: a100-generic-inference
spec:
  base: generic-inference
  criteria:
    service: generic
    accelerator: a100
    intent: inference
