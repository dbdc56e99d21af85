apiVersion: aicr.run/v1beta1
kind: RecipeMixin
metadata:
  name: platform-dynamo
spec:
  componentRefs:
    - name: grove
    - name: dynamo-platform
      valuesFile: components/dynamo-platform/values.yaml
      dependencyRefs: [grove, cert-manager, kube-prometheus-stack, gpu-operator, kai-scheduler]
