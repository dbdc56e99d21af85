apiVersion: aicr.run/v1beta1
kind: RecipeMetadata
metadata:
  name: h200-generic-training
spec:
  base: generic-training
  criteria:
    service: generic
    accelerator: h200
    intent: training
