# It does without the mixin platform-dynamo, because an overlay cannot pin a
# component that a mixin adds.
apiVersion: aicr.run/v1beta1
kind: RecipeMetadata
metadata:
  name: b200-gke-cos-inference-dynamo
spec:
  base: b200-gke-cos-inference
  criteria:
    service: gke
    accelerator: b200
    os: cos
    intent: inference
    platform: dynamo
  componentRefs:
    - name: grove
      version: v0.1.0-alpha.8
      valuesFile: components/grove/values.yaml
      dependencyRefs: [kai-scheduler]
    - name: dynamo-platform
      version: 1.0.2
      valuesFile: components/dynamo-platform/values.yaml
      dependencyRefs: [grove, cert-manager, kube-prometheus-stack, gpu-operator, kai-scheduler]
  validation:
    conformance:
      checks:
        - gang-scheduling
        - pod-autoscaling
        - cluster-autoscaling
        - robust-controller
        - secure-accelerator-access
        - inference-gateway
    performance:
      checks:
        - inference-perf
      constraints:
        - name: inference-throughput
          value: ">= 5000"
          unit: tokens/s
        - name: inference-ttft-p99
          value: "<= 200"
          unit: ms
