apiVersion: aicr.run/v1beta1
kind: RecipeMetadata
metadata:
  name: h100-aks-ubuntu-training
spec:
  base: h100-aks-training
  criteria:
    service: aks
    accelerator: h100
    os: ubuntu
    intent: training
  mixins:
    - os-ubuntu
