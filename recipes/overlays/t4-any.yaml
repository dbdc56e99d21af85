# What T4 needs on every service.
apiVersion: aicr.run/v1beta1
kind: RecipeMetadata
metadata:
  name: t4-any
spec:
  base: base
  criteria:
    service: any
    accelerator: t4
  validation:
    deployment:
      checks:
        - operator-health
        - expected-resources
        - gpu-operator-version
        - check-nvidia-smi
      constraints:
        - name: Deployment.gpu-operator.version
          value: ">= v24.6.0"
