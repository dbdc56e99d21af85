apiVersion: aicr.run/v1beta1
kind: RecipeMetadata
metadata:
  name: l40s-generic-inference
spec:
  base: generic-inference
  criteria:
    service: generic
    accelerator: l40s
    intent: inference
