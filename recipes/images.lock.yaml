# Written by `aicr-bom lock`, which keeps declared entries as you edit them.
kind: ImageLock
schemaVersion: 1
entries:
  - chart: agentgateway
    version: v2.2.1
    from: declared
    images:
      - {ref: 'cr.agentgateway.dev/agentgateway:0.12.0', use: operand}
      - {ref: 'cr.agentgateway.dev/controller:v2.2.1', use: pod}
  - chart: agentgateway-crds
    version: v2.2.1
    from: declared
  - chart: aws-ebs-csi-driver
    version: 2.59.0
    from: declared
    images:
      - {ref: 'public.ecr.aws/csi-components/csi-attacher:v4.11.0-eksbuild.4', use: pod}
      - {ref: 'public.ecr.aws/csi-components/csi-node-driver-registrar:v2.16.0-eksbuild.4', use: pod}
      - {ref: 'public.ecr.aws/csi-components/csi-provisioner:v6.2.0-eksbuild.3', use: pod}
      - {ref: 'public.ecr.aws/csi-components/csi-resizer:v2.1.0-eksbuild.4', use: pod}
      - {ref: 'public.ecr.aws/csi-components/livenessprobe:v2.18.0-eksbuild.4', use: pod}
      - {ref: 'public.ecr.aws/ebs-csi-driver/aws-ebs-csi-driver:v1.59.0', use: pod}
  - chart: aws-efa-k8s-device-plugin
    version: v0.5.26
    from: declared
    images:
      - {ref: '602401143452.dkr.ecr.us-west-2.amazonaws.com/eks/aws-efa-k8s-device-plugin:v0.5.18', use: pod}
  - chart: cert-manager
    version: v1.20.2
    from: declared
    images:
      - {ref: 'quay.io/jetstack/cert-manager-acmesolver:v1.20.2', use: operand}
      - {ref: 'quay.io/jetstack/cert-manager-cainjector:v1.20.2', use: pod}
      - {ref: 'quay.io/jetstack/cert-manager-controller:v1.20.2', use: pod}
      - {ref: 'quay.io/jetstack/cert-manager-startupapicheck:v1.20.2', use: hook}
      - {ref: 'quay.io/jetstack/cert-manager-webhook:v1.20.2', use: pod}
  - chart: dra-driver-nvidia-gpu
    version: 0.4.1
    from: declared
    images:
      - {ref: 'registry.k8s.io/dra-driver-nvidia/dra-driver-nvidia-gpu:v0.4.1', use: pod}
  - chart: dynamo-platform
    version: 1.0.2
    from: declared
    images:
      - {ref: 'docker.io/library/nats:2.10.21-alpine', use: pod}
      - {ref: 'docker.io/natsio/nats-server-config-reloader:0.16.0', use: pod}
      - {ref: 'nvcr.io/nvidia/ai-dynamo/kubernetes-operator:1.0.2', use: pod}
  - chart: dynamo-platform
    version: 1.2.0
    from: declared
    images:
      - {ref: 'docker.io/library/nats:2.10.21-alpine', use: pod}
      - {ref: 'docker.io/natsio/nats-server-config-reloader:0.16.0', use: pod}
      - {ref: 'nvcr.io/nvidia/ai-dynamo/kubernetes-operator:1.2.0', use: pod}
  - chart: gpu-operator
    version: v26.3.2
    from: declared
    images:
      - {ref: 'nvcr.io/nvidia/cloud-native/dcgm:4.5.2-1-ubuntu22.04', use: disabled, setBy: dcgm}
      - {ref: 'nvcr.io/nvidia/cloud-native/gdrdrv:v2.5.2', use: disabled, incomplete: true, setBy: gdrcopy}
      - {ref: 'nvcr.io/nvidia/cloud-native/k8s-cc-manager:v0.4.0', use: operand, setBy: ccManager}
      - {ref: 'nvcr.io/nvidia/cloud-native/k8s-driver-manager:v0.11.0', use: operand}
      - {ref: 'nvcr.io/nvidia/cloud-native/k8s-mig-manager:v0.14.2', use: operand, setBy: migManager}
      - {ref: 'nvcr.io/nvidia/cloud-native/nvidia-fs:2.27.3', use: disabled, incomplete: true, setBy: gds}
      - {ref: 'nvcr.io/nvidia/cloud-native/nvidia-sandbox-device-plugin:v0.0.3', use: operand, setBy: kataSandboxDevicePlugin}
      - {ref: 'nvcr.io/nvidia/cloud-native/vgpu-device-manager:v0.4.2', use: operand, setBy: vgpuDeviceManager}
      - {ref: 'nvcr.io/nvidia/driver:580.126.20', use: operand, incomplete: true, setBy: driver}
      - {ref: 'nvcr.io/nvidia/gpu-operator:v26.3.2', use: pod}
      - {ref: 'nvcr.io/nvidia/k8s-device-plugin:v0.19.2', use: operand, setBy: devicePlugin}
      - {ref: 'nvcr.io/nvidia/k8s-device-plugin:v0.19.2', use: operand, setBy: gfd}
      - {ref: 'nvcr.io/nvidia/k8s/container-toolkit:v1.19.1', use: operand, setBy: toolkit}
      - {ref: 'nvcr.io/nvidia/k8s/dcgm-exporter:4.5.3-4.8.2-distroless', use: operand, setBy: dcgmExporter}
      - {ref: 'nvcr.io/nvidia/kubevirt-gpu-device-plugin:v1.5.0', use: operand, setBy: sandboxDevicePlugin}
  - chart: grove-charts
    version: v0.1.0-alpha.11
    from: declared
    images:
      - {ref: 'ghcr.io/ai-dynamo/grove/grove-initc:v0.1.0-alpha.11', use: operand}
      - {ref: 'ghcr.io/ai-dynamo/grove/grove-operator:v0.1.0-alpha.11', use: pod}
  - chart: grove-charts
    version: v0.1.0-alpha.8
    from: declared
    images:
      - {ref: 'ghcr.io/ai-dynamo/grove/grove-initc:v0.1.0-alpha.8', use: operand}
      - {ref: 'ghcr.io/ai-dynamo/grove/grove-operator:v0.1.0-alpha.8', use: pod}
  - chart: k8s-ephemeral-storage-metrics
    version: 1.19.2
    from: declared
    images:
      - {ref: 'ghcr.io/jmcgrath207/k8s-ephemeral-storage-metrics:1.19.2', use: pod}
  - chart: kai-scheduler
    version: v0.16.7
    from: declared
    images:
      - {ref: 'ghcr.io/kai-scheduler/kai-scheduler/admission:v0.16.7', use: operand}
      - {ref: 'ghcr.io/kai-scheduler/kai-scheduler/binder:v0.16.7', use: operand}
      - {ref: 'ghcr.io/kai-scheduler/kai-scheduler/crd-upgrader:v0.16.7', use: hook}
      - {ref: 'ghcr.io/kai-scheduler/kai-scheduler/nodescaleadjuster:v0.16.7', use: disabled}
      - {ref: 'ghcr.io/kai-scheduler/kai-scheduler/numa-placement-exporter:v0.16.7', use: operand}
      - {ref: 'ghcr.io/kai-scheduler/kai-scheduler/operator:v0.16.7', use: pod}
      - {ref: 'ghcr.io/kai-scheduler/kai-scheduler/podgroupcontroller:v0.16.7', use: operand}
      - {ref: 'ghcr.io/kai-scheduler/kai-scheduler/podgrouper:v0.16.7', use: operand}
      - {ref: 'ghcr.io/kai-scheduler/kai-scheduler/queuecontroller:v0.16.7', use: operand}
      - {ref: 'ghcr.io/kai-scheduler/kai-scheduler/resourcereservation:v0.16.7', use: operand}
      - {ref: 'ghcr.io/kai-scheduler/kai-scheduler/scalingpod:v0.16.7', use: disabled}
      - {ref: 'ghcr.io/kai-scheduler/kai-scheduler/scheduler:v0.16.7', use: operand}
  - chart: kube-prometheus-stack
    version: 84.4.0
    from: declared
    images:
      - {ref: 'docker.io/bats/bats:1.13.0', use: hook}
      - {ref: 'docker.io/grafana/grafana:13.0.1', use: pod}
      - {ref: 'ghcr.io/jkroepke/kube-webhook-certgen:1.8.2', use: hook}
      - {ref: 'quay.io/kiwigrid/k8s-sidecar:2.7.1', use: pod}
      - {ref: 'quay.io/prometheus-operator/prometheus-config-reloader:v0.90.1', use: operand}
      - {ref: 'quay.io/prometheus-operator/prometheus-operator:v0.90.1', use: pod}
      - {ref: 'quay.io/prometheus/alertmanager:v0.32.0', use: operand}
      - {ref: 'quay.io/prometheus/node-exporter:v1.11.1', use: pod}
      - {ref: 'quay.io/prometheus/prometheus:v3.11.3', use: operand}
      - {ref: 'quay.io/thanos/thanos:v0.41.0', use: operand}
      - {ref: 'registry.k8s.io/kube-state-metrics/kube-state-metrics:v2.18.0', use: pod}
  - chart: kubeflow-trainer
    version: 2.2.0
    from: declared
    images:
      - {ref: 'ghcr.io/kubeflow/trainer/trainer-controller-manager:v2.2.0', use: pod}
      - {ref: 'registry.k8s.io/jobset/jobset:v0.11.0', use: pod}
  - chart: kuberay-operator
    version: 1.7.0
    from: declared
    images:
      - {ref: 'quay.io/kuberay/operator:v1.7.0', use: pod}
  - chart: network-operator
    version: 26.1.1
    from: declared
    images:
      - {ref: 'nvcr.io/nvidia/cloud-native/network-operator:v26.1.1', use: pod}
  - chart: node-feature-discovery
    version: 0.18.3
    from: declared
    images:
      - {ref: 'registry.k8s.io/nfd/node-feature-discovery:v0.18.3', use: pod}
  - chart: nvsentinel
    version: v1.9.0
    from: declared
    images:
      - {ref: 'ghcr.io/nvidia/nvsentinel/gpu-health-monitor:v1.9.0-dcgm-3.x', use: pod}
      - {ref: 'ghcr.io/nvidia/nvsentinel/gpu-health-monitor:v1.9.0-dcgm-4.x', use: pod}
      - {ref: 'ghcr.io/nvidia/nvsentinel/labeler:v1.9.0', use: pod}
      - {ref: 'ghcr.io/nvidia/nvsentinel/metadata-collector:v1.9.0', use: pod}
      - {ref: 'ghcr.io/nvidia/nvsentinel/platform-connectors:v1.9.0', use: pod}
      - {ref: 'ghcr.io/nvidia/nvsentinel/syslog-health-monitor:v1.9.0', use: pod}
  - chart: prometheus-adapter
    version: 5.3.0
    from: declared
    images:
      - {ref: 'registry.k8s.io/prometheus-adapter/prometheus-adapter:v0.12.0', use: pod}
  - chart: prometheus-operator-crds
    version: 28.0.1
    from: declared
  - chart: skyhook-operator
    version: v0.15.1
    from: declared
    images:
      - {ref: 'docker.io/bitnami/kubectl:latest@sha256:1bc359beb3ae3982591349df11db50b0917b0596e8bed8ab9cf0c8a84a3502d1', use: hook}
      - {ref: 'nvcr.io/nvidia/skyhook/agent:v6.4.1@sha256:dedf73c19455444e2663671368eaf3fcd657ea1417f0d8738c6133ed738b9c52', use: operand}
      - {ref: 'nvcr.io/nvidia/skyhook/operator:v0.15.0@sha256:09e4f71cca8757818515f9e7dd4b8f47d30c642dc3a7efe1329d5c19efea76b9', use: pod}
      - {ref: 'quay.io/brancz/kube-rbac-proxy:v0.15.0@sha256:2c7b120590cbe9f634f5099f2cbb91d0b668569023a81505ca124a5c437e7663', use: pod}
      - {ref: 'registry.k8s.io/pause:3.10', use: operand}
  - chart: volcano
    version: 1.15.1
    from: declared
    images:
      - {ref: 'docker.io/volcanosh/vc-controller-manager:v1.15.1', use: pod}
      - {ref: 'docker.io/volcanosh/vc-scheduler:v1.15.1', use: pod}
      - {ref: 'docker.io/volcanosh/vc-webhook-manager:v1.15.1', use: pod}
  - manifest: components/agentgateway/manifests/inference-gateway.yaml
    text: 4149d997a10ffc0d
    from: rendered
  - manifest: components/gke-nccl-tcpxo/manifests/device-injector.yaml
    text: 937768f73ff641b5
    from: rendered
    images:
      - {ref: 'gcr.io/gke-release/nri-device-injector:1.0.25-gke.6', use: pod}
  - manifest: components/gke-nccl-tcpxo/manifests/installer.yaml
    text: f8b4854a01a9867f
    from: rendered
    images:
      - {ref: 'docker.io/library/ubuntu:24.04', use: pod}
      - {ref: 'gke.gcr.io/pause:3.8', use: pod}
      - {ref: 'us-docker.pkg.dev/gce-ai-infra/gpudirect-tcpxo/nccl-plugin-gpudirecttcpx-dev:v1.0.15', use: pod}
  - manifest: components/gpu-operator/manifests/dcgm-exporter.yaml
    text: 9130240a9bcb02a4
    from: rendered
  - manifest: components/gpu-operator/manifests/gke-resource-quota.yaml
    text: 34fefa7d2e38078a
    from: rendered
  - manifest: components/gpu-operator/manifests/kernel-module-params.yaml
    text: 1394d144e1d9f8d1
    values: dddd0de510ecf983
    from: rendered
  - manifest: components/grove/manifests/nvlink-binding.yaml
    text: 1d6e9ad5fc0f60b5
    from: rendered
  - manifest: components/kai-scheduler/manifests/nvlink-topology.yaml
    text: 2b5bad69ca6f8b98
    from: rendered
  - manifest: components/kubeflow-trainer/manifests/torch-distributed.yaml
    text: fe339053f4462053
    from: rendered
    images:
      - {ref: 'docker.io/pytorch/pytorch:2.11.0-cuda12.8-cudnn9-runtime', use: operand}
  - manifest: components/network-operator/manifests/nic-cluster-policy.yaml
    text: f6ca8d7257cd2e76
    from: rendered
    images:
      - {ref: 'nvcr.io/nvidia/mellanox/doca-driver:doca3.2.0-25.10-1.2.8.0-2', use: operand, incomplete: true}
      - {ref: 'nvcr.io/nvidia/mellanox/k8s-rdma-shared-dev-plugin:network-operator-v26.1.0', use: operand}
  - manifest: components/nodewright-customizations/manifests/tuning-generic.yaml
    text: 806c250f2c22bac6
    from: rendered
    images:
      - {ref: 'ghcr.io/nvidia/nodewright-packages/nvidia-tuned:0.3.0', use: operand}
  - manifest: components/nodewright-customizations/manifests/tuning-gke.yaml
    text: eaa80eb80b2b8262
    values: 2dd5c5a681cc2c8d
    from: rendered
    images:
      - {ref: 'ghcr.io/nvidia/nodewright-packages/nvidia-tuning-gke:0.1.2', use: operand}
  - manifest: components/nodewright-customizations/manifests/tuning-gke.yaml
    text: eaa80eb80b2b8262
    values: 3f84ca6d04272a55
    from: rendered
    images:
      - {ref: 'ghcr.io/nvidia/nodewright-packages/nvidia-tuning-gke:0.1.2', use: operand}
  - manifest: components/nodewright-customizations/manifests/tuning-gke.yaml
    text: eaa80eb80b2b8262
    values: 8aebf11aaa784d59
    from: rendered
    images:
      - {ref: 'ghcr.io/nvidia/nodewright-packages/nvidia-tuning-gke:0.1.2', use: operand}
  - manifest: components/nodewright-customizations/manifests/tuning-gke.yaml
    text: eaa80eb80b2b8262
    values: 998027c58f261f73
    from: rendered
    images:
      - {ref: 'ghcr.io/nvidia/nodewright-packages/nvidia-tuning-gke:0.1.2', use: operand}
  - manifest: components/nodewright-customizations/manifests/tuning.yaml
    text: a337a8d4558df26a
    values: 2fea749b5971ed17
    from: rendered
    images:
      - {ref: 'ghcr.io/nvidia/nodewright-packages/nvidia-tuned:0.3.0', use: operand}
  - manifest: components/nodewright-customizations/manifests/tuning.yaml
    text: a337a8d4558df26a
    values: 6313562356fbf0c9
    from: rendered
    images:
      - {ref: 'ghcr.io/nvidia/nodewright-packages/nvidia-tuned:0.3.0', use: operand}
  - manifest: components/nodewright-customizations/manifests/tuning.yaml
    text: a337a8d4558df26a
    values: b7c3da4ed0432ac3
    from: rendered
    images:
      - {ref: 'ghcr.io/nvidia/nodewright-packages/nvidia-tuned:0.3.0', use: operand}
  - manifest: components/nodewright-customizations/manifests/tuning.yaml
    text: a337a8d4558df26a
    values: c3e7c48b3dc82bc1
    from: rendered
    images:
      - {ref: 'ghcr.io/nvidia/nodewright-packages/nvidia-tuned:0.3.0', use: operand}
