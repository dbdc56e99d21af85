apiVersion: aicr.run/v1beta1
kind: RecipeMetadata
metadata:
  name: h100-generic-training
spec:
  base: generic-training
  criteria:
    service: generic
    accelerator: h100
    intent: training
