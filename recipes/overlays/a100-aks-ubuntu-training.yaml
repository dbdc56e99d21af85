apiVersion: aicr.run/v1beta1
kind: RecipeMetadata
metadata:
  name: a100-aks-ubuntu-training
spec:
  base: a100-aks-training
  criteria:
    service: aks
    accelerator: a100
    os: ubuntu
    intent: training
  mixins:
    - os-ubuntu
