# PyTorch on two 8-GPU nodes, with Kubeflow Trainer. Leave the runtime out to
# use one that the cluster has.
apiVersion: trainer.kubeflow.org/v1alpha1
kind: TrainJob
metadata:
  name: pretrain
spec:
  runtimeRef:
    name: torch-gpu
  trainer:
    image: registry.example.com/research/pretrain:1.4.0
    numNodes: 2
    resourcesPerNode:
      limits: {nvidia.com/gpu: 8}
---
apiVersion: trainer.kubeflow.org/v1alpha1
kind: ClusterTrainingRuntime
metadata:
  name: torch-gpu
spec:
  mlPolicy:
    numNodes: 1
    torch: {}
  template:
    spec:
      replicatedJobs:
        - name: node
          template:
            metadata:
              labels: {trainer.kubeflow.org/trainjob-ancestor-step: trainer}
            spec:
              template:
                spec:
                  tolerations:
                    - {key: nvidia.com/gpu, operator: Exists, effect: NoSchedule}
                  containers:
                    - name: node
                      image: registry.example.com/research/torch:2.10.0
                      resources:
                        requests: {cpu: 4}
