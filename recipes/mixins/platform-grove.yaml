# Grove on KAI Scheduler, placing gangs within an NVLink clique.
apiVersion: aicr.run/v1beta1
kind: RecipeMixin
metadata:
  name: platform-grove
spec:
  componentRefs:
    - name: kai-scheduler
      manifestFiles:
        - components/kai-scheduler/manifests/nvlink-topology.yaml
    - name: grove
      valuesFile: components/grove/values-topology.yaml
      manifestFiles:
        - components/grove/manifests/nvlink-binding.yaml
      dependencyRefs: [kai-scheduler, nvidia-dra-driver-gpu]
