# Frozen: do not edit. A run of every probe on simulated nodes, with stand-ins.
# Its figures and digests are no measurements.
apiVersion: aicr-toolkit/v1
kind: Snapshot
probes:
  attempts:
    accelerator-metrics: {}
    ai-service-metrics: {}
    check-nvidia-smi:
      coverage:
        used: 4
      images:
        - image: nvcr.io/nvidia/cuda
          digest: sha256:4636103524d14369cb7c731098016346a2332ae8d8305d4693c96c4eb714eaf0
    cluster-autoscaling:
      images:
        - image: docker.io/library/busybox
          digest: sha256:b606ab8238fb2ffb1f1bfea94c26a87238623870cb315cf440156192c92ccd19
    dra-support:
      images:
        - image: docker.io/library/busybox
          digest: sha256:b606ab8238fb2ffb1f1bfea94c26a87238623870cb315cf440156192c92ccd19
    gang-scheduling:
      images:
        - image: docker.io/library/busybox
          digest: sha256:b606ab8238fb2ffb1f1bfea94c26a87238623870cb315cf440156192c92ccd19
    inference-gateway:
      images:
        - image: docker.io/library/busybox
          digest: sha256:b606ab8238fb2ffb1f1bfea94c26a87238623870cb315cf440156192c92ccd19
    inference-perf: {}
    nccl-all-reduce-bw:
      coverage:
        used: 4
      images:
        - image: public.ecr.aws/hpc-cloud/nccl-tests
          digest: sha256:f6ece88eb25238b22761e10cfbb9db6cefe46decf5b6ec7bedd3ae02aad0ae60
    nccl-all-reduce-bw-net:
      coverage:
        used: 4
      images:
        - image: public.ecr.aws/hpc-cloud/nccl-tests
          digest: sha256:f6ece88eb25238b22761e10cfbb9db6cefe46decf5b6ec7bedd3ae02aad0ae60
    nccl-all-reduce-bw-nvls:
      coverage:
        used: 2
        unlike: 2
      images:
        - image: public.ecr.aws/hpc-cloud/nccl-tests
          digest: sha256:f6ece88eb25238b22761e10cfbb9db6cefe46decf5b6ec7bedd3ae02aad0ae60
    pod-autoscaling:
      images:
        - image: docker.io/library/busybox
          digest: sha256:b606ab8238fb2ffb1f1bfea94c26a87238623870cb315cf440156192c92ccd19
    robust-controller: {}
    secure-accelerator-access:
      images:
        - image: docker.io/library/busybox
          digest: sha256:b606ab8238fb2ffb1f1bfea94c26a87238623870cb315cf440156192c92ccd19
    topology-placement:
      images:
        - image: docker.io/library/busybox
          digest: sha256:b606ab8238fb2ffb1f1bfea94c26a87238623870cb315cf440156192c92ccd19
  nvidiaSMI:
    - count: 4
      labelProduct: NVIDIA-GB200
      labelCount: 4
      labelDriver: 580.126.20
      models:
        - NVIDIA GB200
      driver: 580.126.20
      gpus: 4
  dra:
    offered: 16
    allocated: 1
    visible: 1
  isolation:
    holder: 1
    bystander: 0
  exporter:
    DCGM_FI_DEV_FB_USED: 1
    DCGM_FI_DEV_GPU_TEMP: 1
    DCGM_FI_DEV_GPU_UTIL: 1
    DCGM_FI_DEV_POWER_USAGE: 1
  prometheus:
    DCGM_FI_DEV_GPU_UTIL: 16
  customMetrics: 1
  podScaling:
    metricHasData: true
    scaledUp: true
    scaledDown: true
  nodeScaling:
    autoscaler: cluster-autoscaler
    nodeAdded: true
  controllers:
    dynamo-platform: rejected
    kubeflow-trainer: rejected
    kuberay-operator: reconciled
  route:
    accepted: true
    answered: true
  gangs:
    kai-scheduler:
      fitting:
        size: 3
        bound: 3
        running: 3
        cliques: 1
      oversized:
        size: 3
        bound: 0
        running: 0
        refused: 3
    volcano:
      fitting:
        size: 3
        bound: 3
        running: 3
        cliques: 1
      oversized:
        size: 3
        bound: 0
        running: 0
        refused: 3
  placement:
    cliques: [2, 2]
    fitting:
      size: 2
      bound: 2
      running: 2
      cliques: 1
    oversized:
      size: 3
      bound: 0
      running: 0
      refused: 3
  allReduce:
    nccl-all-reduce-bw:
      digest: sha256:70965d142fdc60504302db05814d99c17e7e94275cb372f3773fa0bd51e78e3a
      template: plain
      nodes: 4
      gpusPerNode: 4
      hosts: 4
      ranks: 16
      models:
        - NVIDIA GB200
      bytes: 8589934592
      busBandwidth: 600
      inPlaceBusBandwidth: 600
      averageBusBandwidth: 1
    nccl-all-reduce-bw-net:
      digest: sha256:8fe10cd879cd9daf9f99f0b3aa1459c39d93323326933d25ffb42e71a1e5519b
      template: efa
      nodes: 4
      gpusPerNode: 4
      hosts: 4
      ranks: 16
      models:
        - NVIDIA GB200
      bytes: 8589934592
      busBandwidth: 600
      inPlaceBusBandwidth: 600
      averageBusBandwidth: 1
      transports: {net: true}
    nccl-all-reduce-bw-nvls:
      digest: sha256:e95421a9ad887a2b6de27898815cf3cdcb4b7057ef9f1a4e00dc29160c579c09
      template: nvls
      nodes: 2
      gpusPerNode: 4
      hosts: 2
      ranks: 8
      models:
        - NVIDIA GB200
      bytes: 8589934592
      busBandwidth: 600
      inPlaceBusBandwidth: 600
      averageBusBandwidth: 1
      transports: {nvls: true}
  inference:
    model: example/model
    concurrency: 8
    requests: 104
    tokens: 2080
    tokensPerSecond: 1685.3
    ttftP99Milliseconds: 140.9
lists:
  nodes:
    state: not-collected
