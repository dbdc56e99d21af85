apiVersion: aicr.run/v1beta1
kind: RecipeMetadata
metadata:
  name: kind
spec:
  base: base
  criteria:
    service: kind
  componentRefs:
    - name: network-operator
      valuesFile: components/network-operator/values.yaml
      dependencyRefs: [nfd, cert-manager]
    - name: gpu-operator
      valuesFile: components/gpu-operator/values-kind.yaml
    - name: nvsentinel
      valuesFile: components/nvsentinel/values-host-driver.yaml
    - name: nvidia-dra-driver-gpu
      overrides:
        nvidiaDriverRoot: /
  validation:
    conformance:
      checks:
        - platform-health
        - gpu-operator-health
        - dra-support
        - accelerator-metrics
        - ai-service-metrics
