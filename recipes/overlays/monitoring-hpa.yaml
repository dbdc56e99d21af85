# Matches every query: GPU metrics for the HorizontalPodAutoscaler.
apiVersion: aicr.run/v1beta1
kind: RecipeMetadata
metadata:
  name: monitoring-hpa
spec:
  base: base
  criteria:
    intent: any
  componentRefs:
    - name: prometheus-adapter
      valuesFile: components/prometheus-adapter/values.yaml
      dependencyRefs: [kube-prometheus-stack]
