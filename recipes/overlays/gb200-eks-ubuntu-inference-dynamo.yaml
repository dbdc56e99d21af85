apiVersion: aicr.run/v1beta1
kind: RecipeMetadata
metadata:
  name: gb200-eks-ubuntu-inference-dynamo
spec:
  base: gb200-eks-ubuntu-inference
  criteria:
    service: eks
    accelerator: gb200
    os: ubuntu
    intent: inference
    platform: dynamo
  mixins:
    - platform-dynamo
  validation:
    conformance:
      checks:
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
          value: ">= 50000"
          unit: tokens/s
        - name: inference-ttft-p99
          value: "<= 2000"
          unit: ms
        - name: inference-model
          value: Qwen/Qwen3-8B
        - name: inference-concurrency-per-gpu
          value: "256"
