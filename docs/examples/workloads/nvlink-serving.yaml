# A model that spans two nodes of one NVLink clique, behind a router that may
# run anywhere. Grove makes a ComputeDomain for the pods that have GPUs.
apiVersion: grove.io/v1alpha1
kind: PodCliqueSet
metadata:
  name: serve
  labels:
    kai.scheduler/queue: default-queue
spec:
  replicas: 1
  template:
    cliques:
      - name: router
        spec:
          roleName: router
          replicas: 1
          podSpec:
            containers:
              - name: router
                image: registry.example.com/serving/router:2.1.0
                resources:
                  limits: {cpu: 2, memory: 4Gi}
      - name: shard
        annotations:
          grove.io/mnnvl-group: model
        topologyConstraint:
          topologyName: nvlink
          pack: {required: gpuclique}
        spec:
          roleName: shard
          replicas: 2
          podSpec:
            tolerations:
              - {key: nvidia.com/gpu, operator: Exists, effect: NoSchedule}
            containers:
              - name: engine
                image: registry.example.com/serving/engine:2.1.0
                resources:
                  limits: {nvidia.com/gpu: 4, cpu: 64, memory: 400Gi}
