apiVersion: aicr.run/v1beta1
kind: RecipeMetadata
metadata: {name: base}
spec:
  constraints:
    - {name: K8s.server.version, value: ">= 1.32 < 1.36", remediation: Upgrade the cluster.}
  componentRefs:
    - name: gpu-operator
      valuesFile: components/gpu-operator/values.yaml
      preManifestFiles: [components/gpu-operator/settings.yaml]
      dependencyRefs: [extras]
    - name: extras
      namespace: extras
      patches: [patch.yaml]
      cleanup: true
      expectedResources: [{kind: Service, name: extras, namespace: extras}]
