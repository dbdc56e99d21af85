apiVersion: aicr.run/v1beta1
kind: RecipeMixin
metadata:
  name: platform-inference
spec:
  componentRefs:
    - name: agentgateway-crds
    - name: agentgateway
      valuesFile: components/agentgateway/values.yaml
      manifestFiles:
        - components/agentgateway/manifests/inference-gateway.yaml
      dependencyRefs: [agentgateway-crds, cert-manager]
