apiVersion: aicr.run/v1beta1
kind: RecipeMetadata
metadata:
  name: h100-kind-inference
spec:
  base: kind-inference
  criteria:
    service: kind
    accelerator: h100
    intent: inference
