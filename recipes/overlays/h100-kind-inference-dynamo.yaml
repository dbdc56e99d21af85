apiVersion: aicr.run/v1beta1
kind: RecipeMetadata
metadata:
  name: h100-kind-inference-dynamo
spec:
  base: h100-kind-inference
  criteria:
    service: kind
    accelerator: h100
    intent: inference
    platform: dynamo
  mixins:
    - platform-dynamo
  validation:
    conformance:
      checks:
        - gang-scheduling
        - pod-autoscaling
        - cluster-autoscaling
        - robust-controller
        - secure-accelerator-access
        - inference-gateway
