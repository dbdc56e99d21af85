apiVersion: aicr.run/v1beta1
kind: RecipeMetadata
metadata:
  name: gb200-eks-ubuntu-inference-grove
spec:
  base: gb200-eks-ubuntu-inference
  criteria:
    service: eks
    accelerator: gb200
    os: ubuntu
    intent: inference
    platform: grove
  mixins:
    - platform-grove
  validation:
    deployment:
      checks:
        - mnnvl-topology
      constraints:
        # The first that Grove's topology constraints work with.
        - name: Deployment.kai-scheduler.version
          value: ">= v0.15.2"
    conformance:
      checks:
        - gang-scheduling
        - topology-placement
