apiVersion: aicr.run/v1beta1
kind: RecipeMetadata
metadata:
  name: eks
spec:
  base: base
  criteria:
    service: eks
  componentRefs:
    - name: aws-ebs-csi-driver
      valuesFile: components/aws-ebs-csi-driver/values.yaml
    - name: aws-efa
      valuesFile: components/aws-efa/values.yaml
    - name: gpu-operator
      valuesFile: components/gpu-operator/values-eks.yaml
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
