# Written by aicr. Without the last line, "# end", it was cut short.
apiVersion: aicr-toolkit/v1
kind: Snapshot
fingerprint:
  service: oke
  accelerator: a100
  os: ubuntu
  osVersion: "24.04"
  kubernetesVersion: 1.34.3
  nodes: 6
  gpuNodes: 4
  simulated: true
metadata:
  capturedAt: 2026-12-29T05:13:45Z
  revision: 2
  clusterUID: 6136344a-d6ed-4469-a41d-0494b01ca118
server:
  version: v1.34.3
  platform: linux/amd64
nodes:
  - count: 1
    service: oke
    gpu: true
    allocatableGPUs: 7
    simulated: true
    osID: ubuntu
    osVersion: "24.04"
    osImage: Ubuntu 24.04.3 LTS
    kernel: 6.8.0-87-generic
    kubelet: v1.34.3
    runtime: containerd://2.1.4
    labels:
      beta.kubernetes.io/arch: amd64
      beta.kubernetes.io/os: linux
      feature.node.kubernetes.io/system-os_release.ID: ubuntu
      feature.node.kubernetes.io/system-os_release.VERSION_ID: "24.04"
      hushcorp.example/pool: gpu
      kubernetes.io/arch: amd64
      kubernetes.io/hostname: hushcorp-gpu-1
      kubernetes.io/os: linux
      node.kubernetes.io/instance-type: simulated-gpu
      nvidia.com/cuda.driver-version.full: 580.126.20
      nvidia.com/gpu.count: "8"
      nvidia.com/gpu.deploy.container-toolkit: "true"
      nvidia.com/gpu.deploy.dcgm: "true"
      nvidia.com/gpu.deploy.dcgm-exporter: "true"
      nvidia.com/gpu.deploy.device-plugin: "true"
      nvidia.com/gpu.deploy.driver: "true"
      nvidia.com/gpu.deploy.gpu-feature-discovery: "true"
      nvidia.com/gpu.deploy.mig-manager: "true"
      nvidia.com/gpu.deploy.operator-validator: "true"
      nvidia.com/gpu.present: "true"
      nvidia.com/gpu.product: NVIDIA-A100-SXM4-80GB
      nvsentinel.dgxc.nvidia.com/dcgm.version: 4.x
      nvsentinel.dgxc.nvidia.com/driver.installed: "true"
      nvsentinel.dgxc.nvidia.com/kata.enabled: "false"
      oke.oraclecloud.com/pool.name: hushcorp
    members:
      - name: hushcorp-gpu-1
        allocatable: {cpu: 192000, ephemeral-storage: 1099511627776, memory: 2199023255552, nvidia.com/gpu: 7, pods: 110}
        capacity: {nvidia.com/gpu: 8}
        conditions: [{type: GpuMemWatch, status: "True", reason: GpuMemWatchIsNotHealthy}]
        used: {cpu: 120, memory: 402653184, pods: 12}
  - count: 2
    service: oke
    gpu: true
    allocatableGPUs: 8
    simulated: true
    osID: ubuntu
    osVersion: "24.04"
    osImage: Ubuntu 24.04.3 LTS
    kernel: 6.8.0-87-generic
    kubelet: v1.34.3
    runtime: containerd://2.1.4
    labels:
      beta.kubernetes.io/arch: amd64
      beta.kubernetes.io/os: linux
      feature.node.kubernetes.io/system-os_release.ID: ubuntu
      feature.node.kubernetes.io/system-os_release.VERSION_ID: "24.04"
      hushcorp.example/pool: gpu
      kubernetes.io/arch: amd64
      kubernetes.io/os: linux
      node.kubernetes.io/instance-type: simulated-gpu
      nvidia.com/cuda.driver-version.full: 580.126.20
      nvidia.com/gpu.count: "8"
      nvidia.com/gpu.deploy.container-toolkit: "true"
      nvidia.com/gpu.deploy.dcgm: "true"
      nvidia.com/gpu.deploy.dcgm-exporter: "true"
      nvidia.com/gpu.deploy.device-plugin: "true"
      nvidia.com/gpu.deploy.driver: "true"
      nvidia.com/gpu.deploy.gpu-feature-discovery: "true"
      nvidia.com/gpu.deploy.mig-manager: "true"
      nvidia.com/gpu.deploy.operator-validator: "true"
      nvidia.com/gpu.present: "true"
      nvidia.com/gpu.product: NVIDIA-A100-SXM4-80GB
      nvsentinel.dgxc.nvidia.com/dcgm.version: 4.x
      nvsentinel.dgxc.nvidia.com/driver.installed: "true"
      nvsentinel.dgxc.nvidia.com/kata.enabled: "false"
      oke.oraclecloud.com/pool.name: hushcorp
    members:
      - name: hushcorp-gpu-0
        labels: {kubernetes.io/hostname: hushcorp-gpu-0}
        allocatable: {cpu: 192000, ephemeral-storage: 1099511627776, memory: 2199023255552, nvidia.com/gpu: 8, pods: 110}
        used: {cpu: 130, memory: 436207616, pods: 13}
      - name: hushcorp-gpu-2
        labels: {kubernetes.io/hostname: hushcorp-gpu-2}
        allocatable: {cpu: 192000, ephemeral-storage: 1099511627776, memory: 2199023255552, nvidia.com/gpu: 8, pods: 110}
        used: {cpu: 120, memory: 402653184, pods: 12}
  - count: 1
    service: oke
    gpu: true
    allocatableGPUs: 8
    cordoned: true
    simulated: true
    osID: ubuntu
    osVersion: "24.04"
    osImage: Ubuntu 24.04.3 LTS
    kernel: 6.8.0-87-generic
    kubelet: v1.34.3
    runtime: containerd://2.1.4
    labels:
      beta.kubernetes.io/arch: amd64
      beta.kubernetes.io/os: linux
      feature.node.kubernetes.io/system-os_release.ID: ubuntu
      feature.node.kubernetes.io/system-os_release.VERSION_ID: "24.04"
      hushcorp.example/pool: gpu
      kubernetes.io/arch: amd64
      kubernetes.io/hostname: hushcorp-gpu-3
      kubernetes.io/os: linux
      node.kubernetes.io/instance-type: simulated-gpu
      nvidia.com/cuda.driver-version.full: 580.126.20
      nvidia.com/gpu.count: "8"
      nvidia.com/gpu.deploy.container-toolkit: "true"
      nvidia.com/gpu.deploy.dcgm: "true"
      nvidia.com/gpu.deploy.dcgm-exporter: "true"
      nvidia.com/gpu.deploy.device-plugin: "true"
      nvidia.com/gpu.deploy.driver: "true"
      nvidia.com/gpu.deploy.gpu-feature-discovery: "true"
      nvidia.com/gpu.deploy.mig-manager: "true"
      nvidia.com/gpu.deploy.operator-validator: "true"
      nvidia.com/gpu.present: "true"
      nvidia.com/gpu.product: NVIDIA-A100-SXM4-80GB
      nvsentinel.dgxc.nvidia.com/dcgm.version: 4.x
      nvsentinel.dgxc.nvidia.com/driver.installed: "true"
      nvsentinel.dgxc.nvidia.com/kata.enabled: "false"
      oke.oraclecloud.com/pool.name: hushcorp
    members:
      - name: hushcorp-gpu-3
        taints: [{key: node.kubernetes.io/unschedulable, effect: NoSchedule}]
        allocatable: {cpu: 192000, ephemeral-storage: 1099511627776, memory: 2199023255552, nvidia.com/gpu: 8, pods: 110}
        used: {cpu: 120, memory: 402653184, pods: 12}
  - count: 2
    service: oke
    simulated: true
    osID: debian
    osVersion: "11"
    osImage: Debian GNU/Linux 11 (bullseye)
    kernel: 5.10.0-35-amd64
    kubelet: v1.34.3
    runtime: containerd://2.1.4
    labels:
      beta.kubernetes.io/arch: amd64
      beta.kubernetes.io/os: linux
      feature.node.kubernetes.io/system-os_release.ID: debian
      feature.node.kubernetes.io/system-os_release.VERSION_ID: "11"
      hushcorp.example/pool: cpu
      kubernetes.io/arch: amd64
      kubernetes.io/os: linux
      oke.oraclecloud.com/pool.name: hushcorp
    members:
      - name: hushcorp-cpu-0
        labels: {kubernetes.io/hostname: hushcorp-cpu-0}
        allocatable: {cpu: 192000, ephemeral-storage: 1099511627776, memory: 2199023255552, pods: 110}
        used: {cpu: 170, memory: 570425344, pods: 17}
      - name: hushcorp-cpu-1
        labels: {kubernetes.io/hostname: hushcorp-cpu-1}
        allocatable: {cpu: 192000, ephemeral-storage: 1099511627776, memory: 2199023255552, pods: 110}
        used: {cpu: 190, memory: 637534208, pods: 19}
namespaces:
  cert-manager: Active
  default: Active
  gpu-operator: Active
  hushcorp-shop: Active
  kai-scheduler: Active
  kube-node-lease: Active
  kube-public: Active
  kube-system: Active
  kubeflow: Active
  monitoring: Active
  node-feature-discovery: Active
  nvidia-dra-driver: Active
  nvsentinel: Active
  skyhook: Active
workloads:
  - kind: Deployment
    namespace: cert-manager
    name: cert-manager
    labels:
      app: cert-manager
      app.kubernetes.io/component: controller
      app.kubernetes.io/instance: cert-manager
      app.kubernetes.io/name: cert-manager
      app.kubernetes.io/version: v1.20.2
      helm.sh/chart: cert-manager-v1.20.2
    desired: 1
    ready: 1
    images:
      - busybox:1.37
    pods:
      - count: 1
        phase: Running
        containers:
          - image: busybox:1.37
            digest: sha256:3fbbca8658616d6d6a62cb92df7594e28967f1a9ef361b4bd2541aeb65db49a8
  - kind: Deployment
    namespace: cert-manager
    name: cert-manager-cainjector
    labels:
      app: cainjector
      app.kubernetes.io/component: cainjector
      app.kubernetes.io/instance: cert-manager
      app.kubernetes.io/name: cainjector
      app.kubernetes.io/version: v1.20.2
      helm.sh/chart: cert-manager-v1.20.2
    desired: 1
    ready: 1
    images:
      - quay.io/jetstack/cert-manager-cainjector:v1.20.2
    pods:
      - count: 1
        phase: Running
        containers:
          - image: quay.io/jetstack/cert-manager-cainjector:v1.20.2
            digest: sha256:acf78c3d32db2e381ad1b7ec30f61aa45693ba2695df8070a415b4cc60f01cc0
  - kind: Deployment
    namespace: cert-manager
    name: cert-manager-webhook
    labels:
      app: webhook
      app.kubernetes.io/component: webhook
      app.kubernetes.io/instance: cert-manager
      app.kubernetes.io/name: webhook
      app.kubernetes.io/version: v1.20.2
      helm.sh/chart: cert-manager-v1.20.2
    desired: 1
    ready: 1
    images:
      - quay.io/jetstack/cert-manager-webhook:v1.20.2
    pods:
      - count: 1
        phase: Running
        containers:
          - image: quay.io/jetstack/cert-manager-webhook:v1.20.2
            digest: sha256:2511f82a38342aea2d50801e318bf7a2c11a10eb4d47854208b4b964a99be998
  - kind: DaemonSet
    namespace: gpu-operator
    name: gpu-feature-discovery
    labels:
      app: gpu-feature-discovery
      app.kubernetes.io/managed-by: gpu-operator
      helm.sh/chart: gpu-operator-v26.3.2
    desired: 4
    ready: 4
    images:
      - nvcr.io/nvidia/k8s-device-plugin:v0.19.2
    pods:
      - count: 2
        phase: Running
        containers:
          - image: nvcr.io/nvidia/k8s-device-plugin:v0.19.2
            digest: sha256:bc69a37cb1d838e1fe3f64dda3f290f48eba6f7db4d836c6033ed84a1b71cdde
      - count: 2
        phase: Running
        containers:
          - image: nvcr.io/nvidia/k8s-device-plugin:v0.19.2
            digest: sha256:bc69a37cb1d838e1fe3f64dda3f290f48eba6f7db4d836c6033ed84a1b71cdde
        nodeTroubled: true
  - kind: DaemonSet
    namespace: gpu-operator
    name: nvidia-dcgm-exporter
    labels:
      app: nvidia-dcgm-exporter
      app.kubernetes.io/managed-by: gpu-operator
      helm.sh/chart: gpu-operator-v26.3.2
    desired: 1
    ready: 1
    missing: 1
    missingOn: [hushcorp-gpu-2]
    images:
      - mirror.hushcorp.example/nvidia/k8s/dcgm-exporter:4.5.3-4.8.2-distroless
    pods:
      - count: 1
        phase: Running
        containers:
          - image: mirror.hushcorp.example/nvidia/k8s/dcgm-exporter:4.5.3-4.8.2-distroless
            digest: sha256:35adf9055d813195516733a7c32b827c67724574307092a1b72eaed2c1519264
  - kind: DaemonSet
    namespace: gpu-operator
    name: nvidia-device-plugin-daemonset
    labels:
      app: nvidia-device-plugin-daemonset
      app.kubernetes.io/managed-by: gpu-operator
      helm.sh/chart: gpu-operator-v26.3.2
    desired: 4
    ready: 4
    images:
      - nvcr.io/nvidia/k8s-device-plugin:v0.19.2
    pods:
      - count: 2
        phase: Running
        containers:
          - image: nvcr.io/nvidia/k8s-device-plugin:v0.19.2
            digest: sha256:bc69a37cb1d838e1fe3f64dda3f290f48eba6f7db4d836c6033ed84a1b71cdde
      - count: 2
        phase: Running
        containers:
          - image: nvcr.io/nvidia/k8s-device-plugin:v0.19.2
            digest: sha256:bc69a37cb1d838e1fe3f64dda3f290f48eba6f7db4d836c6033ed84a1b71cdde
        nodeTroubled: true
  - kind: DaemonSet
    namespace: gpu-operator
    name: nvidia-device-plugin-mps-control-daemon
    labels:
      app: nvidia-device-plugin-mps-control-daemon
      app.kubernetes.io/managed-by: gpu-operator
      helm.sh/chart: gpu-operator-v26.3.2
    desired: 0
    ready: 0
    missing: 2
    images:
      - nvcr.io/nvidia/k8s-device-plugin:v0.19.2
  - kind: DaemonSet
    namespace: gpu-operator
    name: nvidia-mig-manager
    labels:
      app: nvidia-mig-manager
      app.kubernetes.io/managed-by: gpu-operator
      helm.sh/chart: gpu-operator-v26.3.2
    desired: 4
    ready: 4
    images:
      - nvcr.io/nvidia/cloud-native/k8s-mig-manager:v0.14.2
    pods:
      - count: 2
        phase: Running
        containers:
          - image: nvcr.io/nvidia/cloud-native/k8s-mig-manager:v0.14.2
            digest: sha256:4e344aca5169ba0213bd706c9825e9987c76956decbefa5797a9944c3113de8d
      - count: 2
        phase: Running
        containers:
          - image: nvcr.io/nvidia/cloud-native/k8s-mig-manager:v0.14.2
            digest: sha256:4e344aca5169ba0213bd706c9825e9987c76956decbefa5797a9944c3113de8d
        nodeTroubled: true
  - kind: DaemonSet
    namespace: gpu-operator
    name: nvidia-operator-validator
    labels:
      app: nvidia-operator-validator
      app.kubernetes.io/managed-by: gpu-operator
      app.kubernetes.io/part-of: gpu-operator
      helm.sh/chart: gpu-operator-v26.3.2
    desired: 4
    ready: 4
    images:
      - nvcr.io/nvidia/gpu-operator:v26.3.2
    pods:
      - count: 2
        phase: Running
        containers:
          - image: nvcr.io/nvidia/gpu-operator:v26.3.2
            digest: sha256:724963fc900fba83363aa49a58fe77682ceb91dbfee36c67a5eeb46893b164d6
      - count: 2
        phase: Running
        containers:
          - image: nvcr.io/nvidia/gpu-operator:v26.3.2
            digest: sha256:724963fc900fba83363aa49a58fe77682ceb91dbfee36c67a5eeb46893b164d6
        nodeTroubled: true
  - kind: Deployment
    namespace: gpu-operator
    name: gpu-operator
    labels:
      app.kubernetes.io/component: gpu-operator
      app.kubernetes.io/instance: gpu-operator
      app.kubernetes.io/managed-by: Helm
      app.kubernetes.io/name: gpu-operator
      app.kubernetes.io/version: v26.3.2
      helm.sh/chart: gpu-operator-v26.3.2
    desired: 1
    ready: 1
    images:
      - nvcr.io/nvidia/gpu-operator:v26.3.2
    pods:
      - count: 1
        phase: Running
        containers:
          - image: nvcr.io/nvidia/gpu-operator:v26.3.2
            digest: sha256:724963fc900fba83363aa49a58fe77682ceb91dbfee36c67a5eeb46893b164d6
  - kind: Deployment
    namespace: hushcorp-shop
    name: hushcorp-checkout
    desired: 1
    ready: 1
    images:
      - registry.hushcorp.example/checkout:41
    pods:
      - count: 1
        phase: Running
        containers:
          - image: registry.hushcorp.example/checkout:41
            digest: sha256:3575419fd911832d91718614b1d72eb8305add6b45944e84e2403670b5041381
  - kind: Deployment
    namespace: kai-scheduler
    name: admission
    labels:
      app: admission
    desired: 1
    ready: 1
    images:
      - ghcr.io/kai-scheduler/kai-scheduler/admission:v0.16.7
    pods:
      - count: 1
        phase: Running
        containers:
          - image: ghcr.io/kai-scheduler/kai-scheduler/admission:v0.16.7
            digest: sha256:e0d27b895c6e0f6ce0c0237a857ed2865ec4e42aecc7dbd028804e02e63545c8
  - kind: Deployment
    namespace: kai-scheduler
    name: binder
    labels:
      app: binder
    desired: 1
    ready: 2
    outdated: 1
    rolling: true
    images:
      - ghcr.io/kai-scheduler/kai-scheduler/binder:v0.16.7
    pods:
      - count: 2
        phase: Running
        containers:
          - image: ghcr.io/kai-scheduler/kai-scheduler/binder:v0.16.7
            digest: sha256:6b30d656cd0ee93c4905b96a4407e912441f3b4514bcc6fef932d2246d8f9f48
  - kind: Deployment
    namespace: kai-scheduler
    name: kai-operator
    labels:
      app: kai-operator
      app.kubernetes.io/instance: kai-scheduler
    desired: 1
    ready: 1
    images:
      - ghcr.io/kai-scheduler/kai-scheduler/operator:v0.16.7
    pods:
      - count: 1
        phase: Running
        containers:
          - image: ghcr.io/kai-scheduler/kai-scheduler/operator:v0.16.7
            digest: sha256:532b71df778e8b3417f6fa6e10e29680f988365c511cd6af085dbac3ffce6cbb
  - kind: Deployment
    namespace: kai-scheduler
    name: kai-scheduler-default
    labels:
      app: kai-scheduler-default
    desired: 1
    ready: 1
    images:
      - ghcr.io/kai-scheduler/kai-scheduler/scheduler:v0.16.7
    pods:
      - count: 1
        phase: Running
        containers:
          - image: ghcr.io/kai-scheduler/kai-scheduler/scheduler:v0.16.7
            digest: sha256:874e2623bae9b5bbaee106ec77daea06d6535a8c121dc5efbf629e525e3f436f
  - kind: Deployment
    namespace: kai-scheduler
    name: pod-grouper
    labels:
      app: pod-grouper
    desired: 1
    ready: 1
    images:
      - ghcr.io/kai-scheduler/kai-scheduler/podgrouper:v0.16.7
    pods:
      - count: 1
        phase: Running
        containers:
          - image: ghcr.io/kai-scheduler/kai-scheduler/podgrouper:v0.16.7
            digest: sha256:423956e6a676dc27110662aff2dba13e68d73c8a2cd18d135fc6f6e681e765d2
  - kind: Deployment
    namespace: kai-scheduler
    name: podgroup-controller
    labels:
      app: podgroup-controller
    desired: 1
    ready: 1
    images:
      - ghcr.io/kai-scheduler/kai-scheduler/podgroupcontroller:v0.16.7
    pods:
      - count: 1
        phase: Running
        containers:
          - image: ghcr.io/kai-scheduler/kai-scheduler/podgroupcontroller:v0.16.7
            digest: sha256:690e61a0b3bd5ba7083ac11af0cac518c777f2d6b809add333aba533b1606a90
  - kind: Deployment
    namespace: kai-scheduler
    name: queue-controller
    labels:
      app: queue-controller
    desired: 1
    ready: 1
    images:
      - ghcr.io/kai-scheduler/kai-scheduler/queuecontroller:v0.16.7
    pods:
      - count: 1
        phase: Running
        containers:
          - image: ghcr.io/kai-scheduler/kai-scheduler/queuecontroller:v0.16.7
            digest: sha256:bddcd7133565c2c849134d78d8d6ddd1d1b201c559a7b0ba2f86a04ef99ee599
  - kind: Deployment
    namespace: kubeflow
    name: jobset-controller
    labels:
      app.kubernetes.io/component: controller
      app.kubernetes.io/instance: kubeflow-trainer
      app.kubernetes.io/name: jobset
      helm.sh/chart: jobset-0.11.0
    desired: 1
    ready: 1
    images:
      - registry.k8s.io/jobset/jobset:v0.11.0
    pods:
      - count: 1
        phase: Running
        containers:
          - image: registry.k8s.io/jobset/jobset:v0.11.0
            digest: sha256:c866ee84d2f827fe99c96b02d1fca783bfa9ad68292bf736f881fefe69c3061f
  - kind: Deployment
    namespace: kubeflow
    name: kubeflow-trainer-controller-manager
    labels:
      app.kubernetes.io/component: manager
      app.kubernetes.io/instance: kubeflow-trainer
      app.kubernetes.io/name: kubeflow-trainer
      app.kubernetes.io/part-of: kubeflow
    desired: 1
    ready: 1
    images:
      - ghcr.io/kubeflow/trainer/trainer-controller-manager:v2.2.0
    pods:
      - count: 1
        phase: Running
        containers:
          - image: ghcr.io/kubeflow/trainer/trainer-controller-manager:v2.2.0
            digest: sha256:aa2e1a5f346fc382b56515e70dd7ec0cfb210c9918527fd68a572f93439da6b2
  - kind: DaemonSet
    namespace: monitoring
    name: kube-prometheus-stack-prometheus-node-exporter
    labels:
      app.kubernetes.io/instance: kube-prometheus-stack
      app.kubernetes.io/name: prometheus-node-exporter
      helm.sh/chart: prometheus-node-exporter-4.53.1
    desired: 6
    ready: 6
    images:
      - quay.io/prometheus/node-exporter:v1.11.1
    pods:
      - count: 4
        phase: Running
        containers:
          - image: quay.io/prometheus/node-exporter:v1.11.1
            digest: sha256:1cd49841291c07059d503b9068d11fed6ffeabad939bc45c7dd068d6261a626a
      - count: 2
        phase: Running
        containers:
          - image: quay.io/prometheus/node-exporter:v1.11.1
            digest: sha256:1cd49841291c07059d503b9068d11fed6ffeabad939bc45c7dd068d6261a626a
        nodeTroubled: true
  - kind: Deployment
    namespace: monitoring
    name: hushcorp-alerts
    desired: 1
    ready: 1
    images:
      - registry.hushcorp.example/alerts:5
    pods:
      - count: 1
        phase: Running
        containers:
          - image: registry.hushcorp.example/alerts:5
            digest: sha256:1d167ee96534a80257987acac753d7dafd5df81ac43040aecda8cb54fa3c0b33
  - kind: Deployment
    namespace: monitoring
    name: hushcorp-prometheus-adapter
    labels:
      app.kubernetes.io/instance: hushcorp
      app.kubernetes.io/name: prometheus-adapter
      helm.sh/chart: prometheus-adapter-5.3.0
    desired: 1
    ready: 1
    images:
      - registry.k8s.io/prometheus-adapter/prometheus-adapter:v0.12.0
    pods:
      - count: 1
        phase: Running
        containers:
          - image: registry.k8s.io/prometheus-adapter/prometheus-adapter:v0.12.0
            digest: sha256:d4c42556575969994e56efd679f8c7a3258525e804dd8e60ae55a8044f062b4c
  - kind: Deployment
    namespace: monitoring
    name: k8s-ephemeral-storage-metrics
    labels:
      app.kubernetes.io/instance: k8s-ephemeral-storage-metrics
      app.kubernetes.io/name: k8s-ephemeral-storage-metrics
      helm.sh/chart: k8s-ephemeral-storage-metrics-1.19.2
    desired: 1
    ready: 1
    images:
      - ghcr.io/jmcgrath207/k8s-ephemeral-storage-metrics:1.19.2
    pods:
      - count: 1
        phase: Running
        containers:
          - image: ghcr.io/jmcgrath207/k8s-ephemeral-storage-metrics:1.19.2
            digest: sha256:ca01b1f54a7bba2c2899f0b513173790f3bf6eeeff540e0ae6e6aea987669dd0
  - kind: Deployment
    namespace: monitoring
    name: kube-prometheus-stack-grafana
    labels:
      app.kubernetes.io/instance: kube-prometheus-stack
      app.kubernetes.io/name: grafana
      helm.sh/chart: grafana-12.3.0
    desired: 1
    ready: 1
    images:
      - docker.io/grafana/grafana:13.0.1
    pods:
      - count: 1
        phase: Running
        containers:
          - image: docker.io/grafana/grafana:13.0.1
            digest: sha256:d81c9754fc373953936c208e1acaa7dd8a7692c6cc90c1536569534fb65946e3
  - kind: Deployment
    namespace: monitoring
    name: kube-prometheus-stack-kube-state-metrics
    labels:
      app.kubernetes.io/instance: kube-prometheus-stack
      app.kubernetes.io/name: kube-state-metrics
      helm.sh/chart: kube-state-metrics-7.3.0
    desired: 1
    ready: 1
    images:
      - registry.k8s.io/kube-state-metrics/kube-state-metrics:v2.18.0
    pods:
      - count: 1
        phase: Running
        containers:
          - image: registry.k8s.io/kube-state-metrics/kube-state-metrics:v2.18.0
            digest: sha256:82070133ff8c0548c669eec0dd30d86af185f68be1707aec9a7714c59094c554
  - kind: Deployment
    namespace: monitoring
    name: kube-prometheus-stack-operator
    labels:
      app: kube-prometheus-stack-operator
      app.kubernetes.io/component: prometheus-operator
      app.kubernetes.io/instance: kube-prometheus-stack
      app.kubernetes.io/name: kube-prometheus-stack-prometheus-operator
      app.kubernetes.io/part-of: kube-prometheus-stack
      app.kubernetes.io/version: 84.4.0
      chart: kube-prometheus-stack-84.4.0
    desired: 1
    ready: 1
    images:
      - quay.io/prometheus-operator/prometheus-operator:v0.90.1
    pods:
      - count: 1
        phase: Running
        containers:
          - image: quay.io/prometheus-operator/prometheus-operator:v0.90.1
            digest: sha256:5b75afcf64720121c7df254317ae96b62b22d4594b62b9996bb032ce8d660117
  - kind: StatefulSet
    namespace: monitoring
    name: alertmanager-kube-prometheus-stack-alertmanager
    labels:
      app: alertmanager-kube-prometheus-stack-alertmanager
      app.kubernetes.io/managed-by: prometheus-operator
      app.kubernetes.io/name: alertmanager
    desired: 1
    ready: 1
    images:
      - quay.io/prometheus/alertmanager:v0.32.0
    pods:
      - count: 1
        phase: Running
        containers:
          - image: quay.io/prometheus/alertmanager:v0.32.0
            digest: sha256:f94370b125f3287c0496b6342cc9ae6fa134026a71d90dbbcc48244aa273e372
  - kind: StatefulSet
    namespace: monitoring
    name: prometheus-kube-prometheus-stack-prometheus
    labels:
      app: prometheus-kube-prometheus-stack-prometheus
      app.kubernetes.io/managed-by: prometheus-operator
      app.kubernetes.io/name: prometheus
    desired: 1
    ready: 1
    images:
      - quay.io/prometheus/prometheus:v3.11.3
    pods:
      - count: 1
        phase: Running
        containers:
          - image: quay.io/prometheus/prometheus:v3.11.3
            digest: sha256:7864822dc028d44ede2efea6d660cf7918ee9f9f55213e8c790f733bafc7fc86
  - kind: DaemonSet
    namespace: node-feature-discovery
    name: nfd-node-feature-discovery-topology-updater
    labels:
      app.kubernetes.io/instance: nfd
      app.kubernetes.io/name: node-feature-discovery
      app.kubernetes.io/version: v0.18.3
      helm.sh/chart: node-feature-discovery-0.18.3
      role: topology-updater
    desired: 6
    ready: 6
    images:
      - registry.k8s.io/nfd/node-feature-discovery:v0.18.3
    pods:
      - count: 4
        phase: Running
        containers:
          - image: registry.k8s.io/nfd/node-feature-discovery:v0.18.3
            digest: sha256:6139ea32a5200eb52aaa58b0f4346b545cc8e6e25e1066b0c8d95e14c95c2e1d
      - count: 2
        phase: Running
        containers:
          - image: registry.k8s.io/nfd/node-feature-discovery:v0.18.3
            digest: sha256:6139ea32a5200eb52aaa58b0f4346b545cc8e6e25e1066b0c8d95e14c95c2e1d
        nodeTroubled: true
  - kind: DaemonSet
    namespace: node-feature-discovery
    name: nfd-node-feature-discovery-worker
    labels:
      app.kubernetes.io/instance: nfd
      app.kubernetes.io/name: node-feature-discovery
      app.kubernetes.io/version: v0.18.3
      helm.sh/chart: node-feature-discovery-0.18.3
      role: worker
    desired: 6
    ready: 6
    images:
      - registry.k8s.io/nfd/node-feature-discovery:v0.18.3
    pods:
      - count: 4
        phase: Running
        containers:
          - image: registry.k8s.io/nfd/node-feature-discovery:v0.18.3
            digest: sha256:6139ea32a5200eb52aaa58b0f4346b545cc8e6e25e1066b0c8d95e14c95c2e1d
      - count: 2
        phase: Running
        containers:
          - image: registry.k8s.io/nfd/node-feature-discovery:v0.18.3
            digest: sha256:6139ea32a5200eb52aaa58b0f4346b545cc8e6e25e1066b0c8d95e14c95c2e1d
        nodeTroubled: true
  - kind: Deployment
    namespace: node-feature-discovery
    name: nfd-node-feature-discovery-gc
    labels:
      app.kubernetes.io/instance: nfd
      app.kubernetes.io/name: node-feature-discovery
      app.kubernetes.io/version: v0.18.3
      helm.sh/chart: node-feature-discovery-0.18.3
      role: gc
    desired: 1
    ready: 1
    images:
      - registry.k8s.io/nfd/node-feature-discovery:v0.18.3
    pods:
      - count: 1
        phase: Running
        containers:
          - image: registry.k8s.io/nfd/node-feature-discovery:v0.18.3
            digest: sha256:6139ea32a5200eb52aaa58b0f4346b545cc8e6e25e1066b0c8d95e14c95c2e1d
  - kind: Deployment
    namespace: node-feature-discovery
    name: nfd-node-feature-discovery-master
    labels:
      app.kubernetes.io/instance: nfd
      app.kubernetes.io/name: node-feature-discovery
      app.kubernetes.io/version: v0.18.3
      helm.sh/chart: node-feature-discovery-0.18.3
      role: master
    desired: 1
    ready: 1
    images:
      - registry.k8s.io/nfd/node-feature-discovery:v0.18.3
    pods:
      - count: 1
        phase: Running
        containers:
          - image: registry.k8s.io/nfd/node-feature-discovery:v0.18.3
            digest: sha256:6139ea32a5200eb52aaa58b0f4346b545cc8e6e25e1066b0c8d95e14c95c2e1d
  - kind: DaemonSet
    namespace: nvidia-dra-driver
    name: dra-driver-nvidia-gpu-kubelet-plugin
    labels:
      app.kubernetes.io/instance: nvidia-dra-driver-gpu
      app.kubernetes.io/name: dra-driver-nvidia-gpu
      helm.sh/chart: dra-driver-nvidia-gpu-0.4.1
    desired: 4
    ready: 4
    images:
      - registry.k8s.io/dra-driver-nvidia/dra-driver-nvidia-gpu:v0.4.1
    pods:
      - count: 2
        phase: Running
        containers:
          - image: registry.k8s.io/dra-driver-nvidia/dra-driver-nvidia-gpu:v0.4.1
            digest: sha256:a28b431d66d063b499ec30e6ace3ec97743894472964fab82730604f7b46283f
      - count: 2
        phase: Running
        containers:
          - image: registry.k8s.io/dra-driver-nvidia/dra-driver-nvidia-gpu:v0.4.1
            digest: sha256:a28b431d66d063b499ec30e6ace3ec97743894472964fab82730604f7b46283f
        nodeTroubled: true
  - kind: Deployment
    namespace: nvidia-dra-driver
    name: dra-driver-nvidia-gpu-controller
    labels:
      app.kubernetes.io/instance: nvidia-dra-driver-gpu
      app.kubernetes.io/name: dra-driver-nvidia-gpu
      helm.sh/chart: dra-driver-nvidia-gpu-0.4.1
    desired: 1
    ready: 1
    images:
      - registry.k8s.io/dra-driver-nvidia/dra-driver-nvidia-gpu:v0.4.1
    pods:
      - count: 1
        phase: Running
        containers:
          - image: registry.k8s.io/dra-driver-nvidia/dra-driver-nvidia-gpu:v0.4.1
            digest: sha256:a28b431d66d063b499ec30e6ace3ec97743894472964fab82730604f7b46283f
  - kind: DaemonSet
    namespace: nvsentinel
    name: gpu-health-monitor-dcgm-3.x
    labels:
      app.kubernetes.io/instance: nvsentinel
      app.kubernetes.io/name: gpu-health-monitor
      helm.sh/chart: gpu-health-monitor-0.1.0
    desired: 0
    ready: 0
    missing: 2
    images:
      - ghcr.io/nvidia/nvsentinel/gpu-health-monitor:v1.9.0-dcgm-3.x
  - kind: DaemonSet
    namespace: nvsentinel
    name: gpu-health-monitor-dcgm-4.x
    labels:
      app.kubernetes.io/instance: nvsentinel
      app.kubernetes.io/name: gpu-health-monitor
      helm.sh/chart: gpu-health-monitor-0.1.0
    desired: 4
    ready: 4
    images:
      - ghcr.io/nvidia/nvsentinel/gpu-health-monitor:v1.9.0-dcgm-4.x
    pods:
      - count: 2
        phase: Running
        containers:
          - image: ghcr.io/nvidia/nvsentinel/gpu-health-monitor:v1.9.0-dcgm-4.x
            digest: sha256:b3fa7e8bd23dd95fac7a91f45f066fdf07044c6a0cc5208ad509a85a2f6a088a
      - count: 2
        phase: Running
        containers:
          - image: ghcr.io/nvidia/nvsentinel/gpu-health-monitor:v1.9.0-dcgm-4.x
            digest: sha256:b3fa7e8bd23dd95fac7a91f45f066fdf07044c6a0cc5208ad509a85a2f6a088a
        nodeTroubled: true
  - kind: DaemonSet
    namespace: nvsentinel
    name: metadata-collector
    labels:
      app.kubernetes.io/instance: nvsentinel
      app.kubernetes.io/name: metadata-collector
      helm.sh/chart: metadata-collector-0.1.0
    desired: 4
    ready: 4
    images:
      - ghcr.io/nvidia/nvsentinel/metadata-collector:v1.9.0
    pods:
      - count: 2
        phase: Running
        containers:
          - image: ghcr.io/nvidia/nvsentinel/metadata-collector:v1.9.0
            digest: sha256:43fb3af775b18bb118e0d7db01a47b8f4c8cbe31ac4900bf6c65fa7227dad37f
      - count: 2
        phase: Running
        containers:
          - image: ghcr.io/nvidia/nvsentinel/metadata-collector:v1.9.0
            digest: sha256:43fb3af775b18bb118e0d7db01a47b8f4c8cbe31ac4900bf6c65fa7227dad37f
        nodeTroubled: true
  - kind: DaemonSet
    namespace: nvsentinel
    name: platform-connectors
    labels:
      app.kubernetes.io/instance: nvsentinel
      app.kubernetes.io/name: nvsentinel
      helm.sh/chart: nvsentinel-v1.9.0
    desired: 6
    ready: 6
    images:
      - ghcr.io/nvidia/nvsentinel/platform-connectors:v1.9.0
    pods:
      - count: 4
        phase: Running
        containers:
          - image: ghcr.io/nvidia/nvsentinel/platform-connectors:v1.9.0
            digest: sha256:8a229d03a256ac75970ce42921c81bf720a236052a67e53fdfab62df5fbf45e8
      - count: 2
        phase: Running
        containers:
          - image: ghcr.io/nvidia/nvsentinel/platform-connectors:v1.9.0
            digest: sha256:8a229d03a256ac75970ce42921c81bf720a236052a67e53fdfab62df5fbf45e8
        nodeTroubled: true
  - kind: DaemonSet
    namespace: nvsentinel
    name: syslog-health-monitor-kata
    labels:
      app.kubernetes.io/instance: nvsentinel
      app.kubernetes.io/name: syslog-health-monitor
      helm.sh/chart: syslog-health-monitor-0.1.0
    desired: 0
    ready: 0
    missing: 2
    images:
      - ghcr.io/nvidia/nvsentinel/syslog-health-monitor:v1.9.0
  - kind: DaemonSet
    namespace: nvsentinel
    name: syslog-health-monitor-regular
    labels:
      app.kubernetes.io/instance: nvsentinel
      app.kubernetes.io/name: syslog-health-monitor
      helm.sh/chart: syslog-health-monitor-0.1.0
    desired: 4
    ready: 4
    images:
      - ghcr.io/nvidia/nvsentinel/syslog-health-monitor:v1.9.0
    pods:
      - count: 2
        phase: Running
        containers:
          - image: ghcr.io/nvidia/nvsentinel/syslog-health-monitor:v1.9.0
            digest: sha256:7642deef9693b4824479d663172ea32cd8aafbeff0acf64d6b30d67a67a4c3dd
      - count: 2
        phase: Running
        containers:
          - image: ghcr.io/nvidia/nvsentinel/syslog-health-monitor:v1.9.0
            digest: sha256:7642deef9693b4824479d663172ea32cd8aafbeff0acf64d6b30d67a67a4c3dd
        nodeTroubled: true
  - kind: Deployment
    namespace: nvsentinel
    name: labeler
    labels:
      app.kubernetes.io/instance: nvsentinel
      app.kubernetes.io/name: labeler
      helm.sh/chart: labeler-0.1.0
    desired: 1
    ready: 1
    images:
      - ghcr.io/nvidia/nvsentinel/labeler:v1.9.0
    pods:
      - count: 1
        phase: Running
        containers:
          - image: ghcr.io/nvidia/nvsentinel/labeler:v1.9.0
            digest: sha256:7aff2cc1af367c225f9c6b8555261501d9c6bbb517aca1cf72ac7bbabac3b9aa
  - kind: Deployment
    namespace: skyhook
    name: skyhook-operator-controller-manager
    labels:
      app.kubernetes.io/component: manager
      app.kubernetes.io/instance: nodewright-operator
      app.kubernetes.io/name: skyhook-operator
      app.kubernetes.io/part-of: skyhook-operator
      control-plane: controller-manager
      helm.sh/chart: skyhook-operator-v0.15.1
    desired: 1
    ready: 1
    images:
      - nvcr.io/nvidia/skyhook/operator:v0.15.0@sha256:09e4f71cca8757818515f9e7dd4b8f47d30c642dc3a7efe1329d5c19efea76b9
    pods:
      - count: 1
        phase: Running
        containers:
          - image: nvcr.io/nvidia/skyhook/operator:v0.15.0@sha256:09e4f71cca8757818515f9e7dd4b8f47d30c642dc3a7efe1329d5c19efea76b9
            digest: sha256:09e4f71cca8757818515f9e7dd4b8f47d30c642dc3a7efe1329d5c19efea76b9
apis:
  alertmanagerconfigs.monitoring.coreos.com:
    - v1alpha1
  alertmanagers.monitoring.coreos.com:
    - v1
  apiservices.apiregistration.k8s.io:
    - v1
  bindrequests.scheduling.run.ai:
    - v1alpha2
  certificaterequests.cert-manager.io:
    - v1
  certificates.cert-manager.io:
    - v1
  certificatesigningrequests.certificates.k8s.io:
    - v1
  challenges.acme.cert-manager.io:
    - v1
  clusterissuers.cert-manager.io:
    - v1
  clusterpolicies.nvidia.com:
    - v1
  clusterrolebindings.rbac.authorization.k8s.io:
    - v1
  clusterroles.rbac.authorization.k8s.io:
    - v1
  clustertrainingruntimes.trainer.kubeflow.org:
    - v1alpha1
  computedomaincliques.resource.nvidia.com:
    - v1beta1
  computedomains.resource.nvidia.com:
    - v1beta1
  configs.kai.scheduler:
    - v1
  controllerrevisions.apps:
    - v1
  cronjobs.batch:
    - v1
  csidrivers.storage.k8s.io:
    - v1
  csinodes.storage.k8s.io:
    - v1
  csistoragecapacities.storage.k8s.io:
    - v1
  customresourcedefinitions.apiextensions.k8s.io:
    - v1
  daemonsets.apps:
    - v1
  deploymentpolicies.skyhook.nvidia.com:
    - v1alpha1
  deployments.apps:
    - v1
  deviceclasses.resource.k8s.io:
    - v1
  endpointslices.discovery.k8s.io:
    - v1
  events.events.k8s.io:
    - v1
  flowschemas.flowcontrol.apiserver.k8s.io:
    - v1
  horizontalpodautoscalers.autoscaling:
    - v2
    - v1
  ingressclasses.networking.k8s.io:
    - v1
  ingresses.networking.k8s.io:
    - v1
  ipaddresses.networking.k8s.io:
    - v1
  issuers.cert-manager.io:
    - v1
  jobs.batch:
    - v1
  jobsets.jobset.x-k8s.io:
    - v1alpha2
  leases.coordination.k8s.io:
    - v1
  localsubjectaccessreviews.authorization.k8s.io:
    - v1
  mutatingwebhookconfigurations.admissionregistration.k8s.io:
    - v1
  networkpolicies.networking.k8s.io:
    - v1
  nodefeaturegroups.nfd.k8s-sigs.io:
    - v1alpha1
  nodefeaturerules.nfd.k8s-sigs.io:
    - v1alpha1
  nodefeatures.nfd.k8s-sigs.io:
    - v1alpha1
  nvidiadrivers.nvidia.com:
    - v1alpha1
  orders.acme.cert-manager.io:
    - v1
  poddisruptionbudgets.policy:
    - v1
  podgroups.scheduling.run.ai:
    - v2alpha2
  podmonitors.monitoring.coreos.com:
    - v1
  priorityclasses.scheduling.k8s.io:
    - v1
  prioritylevelconfigurations.flowcontrol.apiserver.k8s.io:
    - v1
  probes.monitoring.coreos.com:
    - v1
  prometheusagents.monitoring.coreos.com:
    - v1alpha1
  prometheuses.monitoring.coreos.com:
    - v1
  prometheusrules.monitoring.coreos.com:
    - v1
  queues.scheduling.run.ai:
    - v2
  replicasets.apps:
    - v1
  resourceclaims.resource.k8s.io:
    - v1
  resourceclaimtemplates.resource.k8s.io:
    - v1
  resourceslices.resource.k8s.io:
    - v1
  rolebindings.rbac.authorization.k8s.io:
    - v1
  roles.rbac.authorization.k8s.io:
    - v1
  runtimeclasses.node.k8s.io:
    - v1
  schedulingshards.kai.scheduler:
    - v1
  scrapeconfigs.monitoring.coreos.com:
    - v1alpha1
  selfsubjectaccessreviews.authorization.k8s.io:
    - v1
  selfsubjectreviews.authentication.k8s.io:
    - v1
  selfsubjectrulesreviews.authorization.k8s.io:
    - v1
  servicecidrs.networking.k8s.io:
    - v1
  servicemonitors.monitoring.coreos.com:
    - v1
  skyhooks.skyhook.nvidia.com:
    - v1alpha1
  statefulsets.apps:
    - v1
  storageclasses.storage.k8s.io:
    - v1
  subjectaccessreviews.authorization.k8s.io:
    - v1
  thanosrulers.monitoring.coreos.com:
    - v1
  tokenreviews.authentication.k8s.io:
    - v1
  topologies.kai.scheduler:
    - v1alpha1
  trainingruntimes.trainer.kubeflow.org:
    - v1alpha1
  trainjobs.trainer.kubeflow.org:
    - v1alpha1
  validatingadmissionpolicies.admissionregistration.k8s.io:
    - v1
  validatingadmissionpolicybindings.admissionregistration.k8s.io:
    - v1
  validatingwebhookconfigurations.admissionregistration.k8s.io:
    - v1
  volumeattachments.storage.k8s.io:
    - v1
  volumeattributesclasses.storage.k8s.io:
    - v1
lists:
  apis:
    state: listed
  clusterpolicies.nvidia.com:
    state: listed
    kept:
      - spec
      - spec.dcgm.enabled
      - spec.driver.enabled
      - spec.driver.useNvidiaDriverCRD
      - spec.gdrcopy.enabled
      - spec.toolkit.enabled
      - status.conditions.Ready.reason
      - status.state
    objects:
      - name: cluster-policy
        fields:
          spec.cdi.enabled: "true"
          spec.dcgm.enabled: "false"
          spec.dcgm.version: 4.5.2-1-ubuntu22.04
          spec.dcgmExporter.enabled: "true"
          spec.dcgmExporter.version: 4.5.3-4.8.2-distroless
          spec.devicePlugin.enabled: "true"
          spec.devicePlugin.version: v0.19.2
          spec.driver.enabled: "false"
          spec.driver.rdma.enabled: "false"
          spec.driver.version: 580.126.20
          spec.gdrcopy.enabled: "true"
          spec.gds.enabled: "false"
          spec.gfd.enabled: "true"
          spec.gfd.version: v0.19.2
          spec.mig.strategy: single
          spec.migManager.enabled: "true"
          spec.migManager.version: v0.14.2
          spec.nfd.enabled: "false"
          spec.sandboxWorkloads.enabled: "false"
          spec.toolkit.enabled: "false"
          spec.toolkit.version: v1.19.1
          status.conditions.Ready.reason: Reconciled
          status.state: ready
  daemonsets.apps:
    state: listed
  deployments.apps:
    state: listed
  namespaces:
    state: listed
  nodes:
    state: listed
  nvidiadrivers.nvidia.com:
    state: listed
    kept:
      - status.state
  pods:
    state: listed
  statefulsets.apps:
    state: listed
# end
