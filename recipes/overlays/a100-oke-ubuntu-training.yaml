apiVersion: aicr.run/v1beta1
kind: RecipeMetadata
metadata:
  name: a100-oke-ubuntu-training
spec:
  base: a100-oke-training
  criteria:
    service: oke
    accelerator: a100
    os: ubuntu
    intent: training
  mixins:
    - os-ubuntu
