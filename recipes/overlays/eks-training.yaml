apiVersion: aicr.run/v1beta1
kind: RecipeMetadata
metadata:
  name: eks-training
spec:
  base: eks
  criteria:
    service: eks
    intent: training
