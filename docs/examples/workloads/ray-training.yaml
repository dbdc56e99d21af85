# Reinforcement learning on two 8-GPU nodes. The head trains too, and all pods
# see the code, the data and the checkpoints through one shared claim.
apiVersion: v1
kind: PersistentVolumeClaim
metadata:
  name: rl-workspace
spec:
  accessModes: [ReadWriteMany]
  storageClassName: shared
  resources:
    requests: {storage: 1Ti}
---
apiVersion: ray.io/v1
kind: RayCluster
metadata:
  name: rl
  labels:
    volcano.sh/queue-name: default
spec:
  rayVersion: "2.55.1"
  authOptions:
    mode: token
  headGroupSpec:
    rayStartParams: {}
    template:
      spec: &trainer
        tolerations:
          - {key: nvidia.com/gpu, operator: Exists, effect: NoSchedule}
        containers:
          - name: ray
            image: registry.example.com/research/nemo-rl:0.6.0
            env:
              - {name: NCCL_SOCKET_IFNAME, value: eth0}
              - {name: HF_HOME, value: /workspace/cache}
            resources:
              limits: {nvidia.com/gpu: 8, cpu: 96, memory: 1Ti}
            volumeMounts:
              - {name: workspace, mountPath: /workspace}
              - {name: shm, mountPath: /dev/shm}
        volumes:
          - name: workspace
            persistentVolumeClaim: {claimName: rl-workspace}
          - name: shm
            emptyDir: {medium: Memory, sizeLimit: 256Gi}
  workerGroupSpecs:
    - groupName: trainers
      replicas: 1
      minReplicas: 1
      maxReplicas: 1
      rayStartParams: {}
      template:
        spec: *trainer
