apiVersion: aicr.run/v1beta1
kind: RecipeMixin
metadata:
  name: platform-kubeflow
spec:
  componentRefs:
    - name: kubeflow-trainer
      manifestFiles:
        - components/kubeflow-trainer/manifests/torch-distributed.yaml
      dependencyRefs: [cert-manager, kube-prometheus-stack, gpu-operator]
