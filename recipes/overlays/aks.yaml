apiVersion: aicr.run/v1beta1
kind: RecipeMetadata
metadata:
  name: aks
spec:
  base: base
  criteria:
    service: aks
  profile:
    name: gpuStack
    description: Who installs the driver and the container toolkit.
    default: cloud
    values:
      # A pool as AKS makes it. Its image has both, under a runtime handler of its own.
      cloud:
        componentRefs:
          - name: gpu-operator
            overrides:
              driver: {enabled: false}
              toolkit: {enabled: false}
              operator: {runtimeClass: nvidia-container-runtime}
          - name: nvidia-dra-driver-gpu
            overrides:
              nvidiaDriverRoot: /
          - name: nvsentinel
            overrides:
              labeler: {assumeDriverInstalled: true}
              metadata-collector: {runtimeClassName: nvidia-container-runtime}
      # A pool made with --gpu-driver none.
      operator:
        componentRefs:
          - name: gpu-operator
            overrides:
              driver: {enabled: true}
              toolkit: {enabled: true}
  componentRefs:
    - name: network-operator
      valuesFile: components/network-operator/values.yaml
      manifestFiles:
        - components/network-operator/manifests/nic-cluster-policy.yaml
      dependencyRefs: [nfd, cert-manager]
    - name: gpu-operator
      valuesFile: components/gpu-operator/values-aks.yaml
      dependencyRefs: [network-operator]
    - name: kube-prometheus-stack
      valuesFile: components/kube-prometheus-stack/values-cloud.yaml
    - name: nvidia-dra-driver-gpu
      overrides:
        controller:
          affinity:
            nodeAffinity: null # a managed cluster shows no control-plane node
  validation:
    conformance:
      checks:
        - platform-health
        - gpu-operator-health
        - dra-support
        - accelerator-metrics
        - ai-service-metrics
