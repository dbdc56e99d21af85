# No performance phase: nobody has measured a bandwidth floor for it yet.
apiVersion: aicr.run/v1beta1
kind: RecipeMetadata
metadata:
  name: a100-eks-training
spec:
  base: eks-training
  criteria:
    service: eks
    accelerator: a100
    intent: training
  componentRefs:
    - name: gpu-operator
      dependencyRefs: [nodewright-customizations]
      overrides:
        cdi:
          enabled: true
        gdrcopy:
          enabled: true
    - name: nfd
      overrides:
        topologyUpdater:
          enable: true
    - name: nodewright-customizations
      manifestFiles:
        - components/nodewright-customizations/manifests/tuning-generic.yaml
      dependencyRefs: [nodewright-operator]
  validation:
    conformance:
      checks:
        - gang-scheduling
        - pod-autoscaling
        - cluster-autoscaling
        - robust-controller
        - secure-accelerator-access
