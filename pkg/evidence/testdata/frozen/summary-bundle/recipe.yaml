apiVersion: aicr-toolkit/v1
kind: RecipeResult
metadata:
  name: a100-oke-ubuntu-example
criteria:
  service: oke
  accelerator: a100
  os: ubuntu
constraints:
  - name: K8s.server.version
    value: '>= 1.30'
componentRefs:
  - name: widget
    type: Helm
    source: https://charts.example
    chart: widget
    version: 1.2.0
    namespace: widget
    values:
      replicas: 2
    health:
      workloads:
        - name: widget
          kind: Deployment
          labels:
            app: widget
    images:
      - ref: registry.example/widget:1.2.0
        use: pod
      - ref: registry.example/absent:1
        use: operand
      - ref: registry.example/team/agent:1
        use: operand
    imagesFrom: declared
deploymentOrder:
  - widget
validation:
  deployment:
    checks:
      - expected-resources
      - component-versions
      - check-nvidia-smi
  conformance:
    checks:
      - platform-health
