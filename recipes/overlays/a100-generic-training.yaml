apiVersion: aicr.run/v1beta1
kind: RecipeMetadata
metadata:
  name: a100-generic-training
spec:
  base: generic-training
  criteria:
    service: generic
    accelerator: a100
    intent: training
