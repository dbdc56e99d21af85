apiVersion: aicr.run/v1beta1
kind: RecipeMetadata
metadata:
  name: h100-aks-inference
spec:
  base: aks-inference
  criteria:
    service: aks
    accelerator: h100
    intent: inference
