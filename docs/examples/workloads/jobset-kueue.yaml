# A JobSet that fetches its data and then trains on two 8-GPU nodes, and the
# Kueue queues that admit it.
apiVersion: jobset.x-k8s.io/v1alpha2
kind: JobSet
metadata:
  name: finetune
  labels:
    kueue.x-k8s.io/queue-name: research
spec:
  replicatedJobs:
    - name: fetch
      template:
        spec:
          template:
            spec:
              restartPolicy: Never
              containers:
                - name: fetcher
                  image: registry.example.com/research/fetch:1.0.0
                  resources:
                    requests: {cpu: 2}
    - name: train
      dependsOn: [{name: fetch, status: Complete}]
      template:
        spec:
          parallelism: 2
          completions: 2
          template:
            spec:
              restartPolicy: Never
              containers:
                - name: trainer
                  image: registry.example.com/research/finetune:1.0.0
                  resources:
                    limits: {nvidia.com/gpu: 8, cpu: 16}
---
apiVersion: kueue.x-k8s.io/v1beta2
kind: LocalQueue
metadata:
  name: research
spec:
  clusterQueue: shared
---
apiVersion: kueue.x-k8s.io/v1beta2
kind: ClusterQueue
metadata:
  name: shared
spec:
  namespaceSelector: {}
  resourceGroups:
    - coveredResources: [cpu, nvidia.com/gpu]
      flavors:
        - name: gpu-nodes
          resources:
            - {name: cpu, nominalQuota: 100}
            - {name: nvidia.com/gpu, nominalQuota: 24}
---
apiVersion: kueue.x-k8s.io/v1beta2
kind: ResourceFlavor
metadata:
  name: gpu-nodes
spec:
  tolerations:
    - {key: nvidia.com/gpu, operator: Exists, effect: NoSchedule}
