# Two pods that start together, on nodes of one NVLink clique.
apiVersion: batch/v1
kind: Job
metadata:
  name: pretrain
  labels:
    kai.scheduler/queue: default-queue
  annotations:
    kai.scheduler/batch-min-member: "2"
    kai.scheduler/topology: nvlink
    kai.scheduler/topology-required-placement: nvidia.com/gpu.clique
spec:
  parallelism: 2
  completions: 2
  completionMode: Indexed
  template:
    spec:
      schedulerName: kai-scheduler
      restartPolicy: Never
      tolerations:
        - {key: nvidia.com/gpu, operator: Exists, effect: NoSchedule}
      containers:
        - name: trainer
          image: registry.example.com/research/pretrain:1.4.0
          resources:
            limits: {nvidia.com/gpu: 4, cpu: 64, memory: 400Gi}
