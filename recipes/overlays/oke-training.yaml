apiVersion: aicr.run/v1beta1
kind: RecipeMetadata
metadata:
  name: oke-training
spec:
  base: oke
  criteria:
    service: oke
    intent: training
