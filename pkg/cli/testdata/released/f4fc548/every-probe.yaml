# A recipe that has every probe, and every component that one of them tries.
apiVersion: aicr.run/v1beta1
kind: RecipeMetadata
metadata:
  name: every-probe
spec:
  base: gb200-eks-ubuntu-training-grove
  criteria: {service: eks, accelerator: gb200, os: ubuntu, intent: training, platform: grove}
  mixins: [platform-ray, platform-kubeflow, platform-inference]
  componentRefs:
    - name: dynamo-platform
    - name: nvidia-dra-driver-gpu
      overrides: {resources: {gpus: {enabled: true}}}
  validation:
    conformance:
      checks: [secure-accelerator-access, robust-controller, inference-gateway]
    performance:
      checks: [nccl-all-reduce-bw, inference-perf]
      constraints:
        - {name: nccl-all-reduce-bw, value: ">= 100"}
        - {name: nccl-all-reduce-bw.template, value: plain}
        - {name: inference-throughput, value: ">= 10"}
        - {name: inference-ttft-p99, value: "<= 60000"}
        - {name: inference-model, value: example/model}
        - {name: inference-concurrency-per-gpu, value: "2"}
