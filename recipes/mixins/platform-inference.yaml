apiVersion: aicr.run/v1beta1
kind: RecipeMixin
metadata:
  name: platform-inference
spec:
  componentRefs:
    - name: gateway-api-crds
    - name: inference-extension-crds
    - name: agentgateway-crds
    - name: agentgateway
      valuesFile: components/agentgateway/values.yaml
      manifestFiles:
        - components/agentgateway/manifests/inference-gateway.yaml
      dependencyRefs: [gateway-api-crds, inference-extension-crds, agentgateway-crds, cert-manager]
