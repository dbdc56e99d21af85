apiVersion: aicr.run/v1beta1
kind: RecipeMixin
metadata:
  name: platform-dynamo
spec:
  componentRefs:
    # The last Grove that takes topology constraints as Dynamo 1.2 writes them.
    - name: grove
      version: v0.1.0-alpha.8
      valuesFile: components/grove/values.yaml
      dependencyRefs: [kai-scheduler]
    - name: dynamo-platform
      valuesFile: components/dynamo-platform/values.yaml
      dependencyRefs: [grove, cert-manager, kube-prometheus-stack, gpu-operator, kai-scheduler]
