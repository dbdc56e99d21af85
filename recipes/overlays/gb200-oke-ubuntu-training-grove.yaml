apiVersion: aicr.run/v1beta1
kind: RecipeMetadata
metadata:
  name: gb200-oke-ubuntu-training-grove
spec:
  base: gb200-oke-ubuntu-training
  criteria:
    service: oke
    accelerator: gb200
    os: ubuntu
    intent: training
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
        - topology-placement
