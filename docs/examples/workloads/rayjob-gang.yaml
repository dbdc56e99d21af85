# A head and two 8-GPU workers that start together or not at all, in a queue
# with room for one such job at a time.
apiVersion: scheduling.volcano.sh/v1beta1
kind: Queue
metadata:
  name: tuning
spec:
  weight: 1
  capability: {nvidia.com/gpu: 24, cpu: 200, memory: 2Ti}
---
apiVersion: ray.io/v1
kind: RayJob
metadata:
  generateName: tune-
  labels:
    volcano.sh/queue-name: tuning
spec:
  entrypoint: python -c "import ray; ray.init(); print(ray.cluster_resources())"
  shutdownAfterJobFinishes: true
  rayClusterSpec:
    rayVersion: "2.55.1"
    authOptions:
      mode: token
    headGroupSpec:
      rayStartParams: {}
      template:
        spec:
          containers:
            - name: head
              image: rayproject/ray:2.55.1
              resources:
                limits: {cpu: 4, memory: 16Gi}
    workerGroupSpecs:
      - groupName: gpus
        replicas: 2
        rayStartParams: {}
        template:
          spec:
            tolerations:
              - {key: nvidia.com/gpu, operator: Exists, effect: NoSchedule}
            containers:
              - name: worker
                image: rayproject/ray:2.55.1-gpu
                resources:
                  limits: {nvidia.com/gpu: 8, cpu: 48, memory: 512Gi}
