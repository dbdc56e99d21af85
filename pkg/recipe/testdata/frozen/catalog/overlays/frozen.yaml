apiVersion: aicr.run/v1beta1
kind: RecipeMetadata
metadata: {name: frozen}
spec:
  base: base
  criteria: {service: eks, accelerator: h100, os: ubuntu, intent: training, platform: kubeflow, nodes: 2}
  mixins: [os-ubuntu]
  componentRefs:
    - name: gpu-operator
      overrides:
        toolkit: null
        affinity: {nodeAffinity: null}
  validation:
    readiness:
      constraints: [{name: OS.release.ID, value: ubuntu}]
    deployment:
      checks: [operator-health, gpu-operator-version]
      constraints: [{name: Deployment.gpu-operator.version, value: ">= v25.10.0"}]
    conformance:
      checks: [platform-health]
    performance:
      checks: [nccl-all-reduce-bw]
      constraints: [{name: nccl-all-reduce-bw, value: ">= 300", unit: GB/s}]
      timeout: 30m
      infrastructure: extras
      nodeSelection: {selector: {pool: gpu}, maxNodes: 2, excludeNodes: [spare]}
