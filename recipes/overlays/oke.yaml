apiVersion: aicr.run/v1beta1
kind: RecipeMetadata
metadata:
  name: oke
spec:
  base: base
  criteria:
    service: oke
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
