apiVersion: aicr.run/v1beta1
kind: RecipeMetadata
metadata:
  name: b200-generic-training
spec:
  base: generic-training
  criteria:
    service: generic
    accelerator: b200
    intent: training
