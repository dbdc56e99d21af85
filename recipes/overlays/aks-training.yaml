apiVersion: aicr.run/v1beta1
kind: RecipeMetadata
metadata:
  name: aks-training
spec:
  base: aks
  criteria:
    service: aks
    intent: training
