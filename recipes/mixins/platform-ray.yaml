# KubeRay, with Volcano as its batch scheduler.
apiVersion: aicr.run/v1beta1
kind: RecipeMixin
metadata:
  name: platform-ray
spec:
  componentRefs:
    - name: volcano
    - name: kuberay-operator
      valuesFile: components/kuberay-operator/values.yaml
      dependencyRefs: [volcano]
