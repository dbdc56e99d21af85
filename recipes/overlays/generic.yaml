# Any cluster that no managed service claims. The GPU operator brings the driver.
apiVersion: aicr.run/v1beta1
kind: RecipeMetadata
metadata:
  name: generic
spec:
  base: base
  criteria:
    service: generic
  validation:
    conformance:
      checks:
        - platform-health
        - gpu-operator-health
        - dra-support
        - accelerator-metrics
        - ai-service-metrics
