apiVersion: aicr.run/v1beta1
kind: RecipeMetadata
metadata:
  name: oke
spec:
  base: base
  criteria:
    service: oke
  profile:
    name: gpuStack
    description: Who brings the driver, the container toolkit and the device plugin.
    default: image-driver
    values:
      # An image with the driver and the toolkit, and no NvidiaGpuPlugin add-on.
      image-driver:
        componentRefs:
          - name: gpu-operator
            overrides:
              devicePlugin: {enabled: true}
      # That image, with the add-on.
      cloud:
        advertiser: external
        componentRefs:
          - name: gpu-operator
            overrides:
              devicePlugin: {enabled: false}
      # An image with neither, and no add-on.
      operator:
        componentRefs:
          - name: gpu-operator
            overrides:
              driver: {enabled: true}
              toolkit: {enabled: true}
              devicePlugin: {enabled: true}
          - name: nvidia-dra-driver-gpu
            overrides:
              nvidiaDriverRoot: /run/nvidia/driver
          - name: nvsentinel
            overrides:
              labeler: {assumeDriverInstalled: false}
  componentRefs:
    - name: gpu-operator
      valuesFile: components/gpu-operator/values-oke.yaml
    - name: nvsentinel
      valuesFile: components/nvsentinel/values-host-driver.yaml
    - name: kube-prometheus-stack
      valuesFile: components/kube-prometheus-stack/values-cloud.yaml
    - name: nvidia-dra-driver-gpu
      overrides:
        nvidiaDriverRoot: /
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
