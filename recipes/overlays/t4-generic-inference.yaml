apiVersion: aicr.run/v1beta1
kind: RecipeMetadata
metadata:
  name: t4-generic-inference
spec:
  base: generic-inference
  criteria:
    service: generic
    accelerator: t4
    intent: inference
