apiVersion: aicr.run/v1beta1
kind: RecipeMixin
metadata: {name: os-ubuntu}
spec:
  constraints:
    - {name: OS.release.VERSION_ID, value: 24.10, severity: warning}
  componentRefs:
    - name: extras
      manifestFiles: [components/gpu-operator/settings.yaml]
