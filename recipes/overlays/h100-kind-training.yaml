apiVersion: aicr.run/v1beta1
kind: RecipeMetadata
metadata:
  name: h100-kind-training
spec:
  base: kind
  criteria:
    service: kind
    accelerator: h100
    intent: training
  validation:
    conformance:
      checks:
        - gang-scheduling
        - pod-autoscaling
        - cluster-autoscaling
