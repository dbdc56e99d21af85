apiVersion: aicr-toolkit/v1
kind: RecipeResult
metadata:
  name: gb200-eks-ubuntu-training-grove
  appliedOverlays:
    - base
    - monitoring-hpa
    - gb200-any
    - eks
    - eks-training
    - gb200-eks-training
    - gb200-eks-ubuntu-training
    - gb200-eks-ubuntu-training-grove
criteria:
  service: eks
  accelerator: gb200
  os: ubuntu
  intent: training
  platform: grove
constraints:
  - name: K8s.server.version
    value: '>= 1.32.4'
  - name: OS.release.ID
    value: ubuntu
  - name: OS.release.VERSION_ID
    value: "24.04"
  - name: OS.sysctl./proc/sys/kernel/osrelease
    value: '>= 6.8'
componentRefs:
  - name: aws-ebs-csi-driver
    type: Helm
    source: https://kubernetes-sigs.github.io/aws-ebs-csi-driver
    chart: aws-ebs-csi-driver
    version: 2.59.0
    namespace: kube-system
    values:
      defaultStorageClass:
        enabled: true
    health:
      workloads:
        - name: ebs-csi-controller
          kind: Deployment
          labels:
            app.kubernetes.io/name: aws-ebs-csi-driver
        - name: ebs-csi-node
          kind: DaemonSet
          labels:
            app.kubernetes.io/name: aws-ebs-csi-driver
    images:
      - ref: public.ecr.aws/csi-components/csi-attacher:v4.11.0-eksbuild.4
        use: pod
      - ref: public.ecr.aws/csi-components/csi-node-driver-registrar:v2.16.0-eksbuild.4
        use: pod
      - ref: public.ecr.aws/csi-components/csi-provisioner:v6.2.0-eksbuild.3
        use: pod
      - ref: public.ecr.aws/csi-components/csi-resizer:v2.1.0-eksbuild.4
        use: pod
      - ref: public.ecr.aws/csi-components/livenessprobe:v2.18.0-eksbuild.4
        use: pod
      - ref: public.ecr.aws/ebs-csi-driver/aws-ebs-csi-driver:v1.59.0
        use: pod
    imagesFrom: declared
  - name: aws-efa
    type: Helm
    source: https://aws.github.io/eks-charts
    chart: aws-efa-k8s-device-plugin
    version: v0.5.26
    namespace: kube-system
    values:
      tolerations:
        - key: nvidia.com/gpu
          operator: Exists
    health:
      workloads:
        - name: aws-efa-k8s-device-plugin
          kind: DaemonSet
          labels:
            app.kubernetes.io/name: aws-efa-k8s-device-plugin
          allowZero: true
    images:
      - ref: 602401143452.dkr.ecr.us-west-2.amazonaws.com/eks/aws-efa-k8s-device-plugin:v0.5.18
        use: pod
    imagesFrom: declared
  - name: cert-manager
    type: Helm
    source: https://charts.jetstack.io
    chart: cert-manager
    version: v1.20.2
    namespace: cert-manager
    values:
      crds:
        enabled: true
    health:
      workloads:
        - name: cert-manager
          kind: Deployment
          labels:
            app.kubernetes.io/component: controller
            app.kubernetes.io/name: cert-manager
        - name: cert-manager-cainjector
          kind: Deployment
          labels:
            app.kubernetes.io/name: cainjector
        - name: cert-manager-webhook
          kind: Deployment
          labels:
            app.kubernetes.io/name: webhook
      crds:
        - certificates.cert-manager.io
        - clusterissuers.cert-manager.io
        - issuers.cert-manager.io
    images:
      - ref: quay.io/jetstack/cert-manager-acmesolver:v1.20.2
        use: on-demand
      - ref: quay.io/jetstack/cert-manager-cainjector:v1.20.2
        use: pod
      - ref: quay.io/jetstack/cert-manager-controller:v1.20.2
        use: pod
      - ref: quay.io/jetstack/cert-manager-startupapicheck:v1.20.2
        use: hook
      - ref: quay.io/jetstack/cert-manager-webhook:v1.20.2
        use: pod
    imagesFrom: declared
  - name: gpu-operator
    type: Helm
    source: https://helm.ngc.nvidia.com/nvidia
    chart: gpu-operator
    version: v26.3.2
    namespace: gpu-operator
    dependencyRefs:
      - nfd
      - cert-manager
      - kube-prometheus-stack
      - nodewright-customizations
    values:
      cdi:
        enabled: true
      dcgm:
        enabled: true
      driver:
        kernelModuleConfig:
          name: nvidia-kernel-module-params
      gdrcopy:
        enabled: true
      nfd:
        enabled: false
    preManifests:
      - path: components/gpu-operator/manifests/kernel-module-params.yaml
        text: |
          # On GB200, GPUDirect RDMA over EFA needs the driver's PCI topology check off.
          apiVersion: v1
          kind: ConfigMap
          metadata:
            name: {{ .Values.driver.kernelModuleConfig.name }}
            namespace: {{ .Release.Namespace }}
          data:
            nvidia.conf: |
              NVreg_GrdmaPciTopoCheckOverride=1
    manifests:
      - path: components/gpu-operator/manifests/dcgm-exporter.yaml
        text: |
          apiVersion: monitoring.coreos.com/v1
          kind: ServiceMonitor
          metadata:
            name: gpu-metrics
            namespace: {{ .Release.Namespace }}
          spec:
            selector:
              matchLabels:
                app: nvidia-dcgm-exporter
            endpoints:
              - port: gpu-metrics
                interval: 15s
                # Keep the pod and namespace of the workload that holds each GPU.
                honorLabels: true
    health:
      workloads:
        - name: gpu-operator
          kind: Deployment
          labels:
            app.kubernetes.io/component: gpu-operator
        - name: nvidia-operator-validator
          kind: DaemonSet
          labels:
            app: nvidia-operator-validator
        - name: nvidia-driver-daemonset
          kind: DaemonSet
          labels:
            app.kubernetes.io/component: nvidia-driver
          unlessFalse: driver.enabled
        - name: nvidia-container-toolkit-daemonset
          kind: DaemonSet
          labels:
            app: nvidia-container-toolkit-daemonset
          unlessFalse: toolkit.enabled
        - name: nvidia-device-plugin-daemonset
          kind: DaemonSet
          labels:
            app: nvidia-device-plugin-daemonset
          unlessFalse: devicePlugin.enabled
        - name: nvidia-device-plugin-mps-control-daemon
          kind: DaemonSet
          labels:
            app: nvidia-device-plugin-mps-control-daemon
          unlessFalse: devicePlugin.enabled
          allowZero: true
        - name: gpu-feature-discovery
          kind: DaemonSet
          labels:
            app: gpu-feature-discovery
          unlessFalse: gfd.enabled
        - name: nvidia-dcgm
          kind: DaemonSet
          labels:
            app: nvidia-dcgm
          unlessFalse: dcgm.enabled
        - name: nvidia-dcgm-exporter
          kind: DaemonSet
          labels:
            app: nvidia-dcgm-exporter
          unlessFalse: dcgmExporter.enabled
        - name: nvidia-mig-manager
          kind: DaemonSet
          labels:
            app: nvidia-mig-manager
          unlessFalse: migManager.enabled
          allowZero: true
        - name: nvidia-node-status-exporter
          kind: DaemonSet
          labels:
            app: nvidia-node-status-exporter
          optional: true
      crds:
        - clusterpolicies.nvidia.com
      resources:
        - type: clusterpolicies.nvidia.com
          name: cluster-policy
          fields:
            status.conditions.Ready.reason: Reconciled
            status.state: ready
    images:
      - ref: nvcr.io/nvidia/cloud-native/dcgm:4.5.2-1-ubuntu22.04
        use: operand
      - ref: nvcr.io/nvidia/cloud-native/gdrdrv:v2.5.2-ubuntu24.04
        use: operand
      - ref: nvcr.io/nvidia/cloud-native/k8s-cc-manager:v0.4.0
        use: on-demand
      - ref: nvcr.io/nvidia/cloud-native/k8s-driver-manager:v0.11.0
        use: on-demand
      - ref: nvcr.io/nvidia/cloud-native/k8s-mig-manager:v0.14.2
        use: operand
      - ref: nvcr.io/nvidia/cloud-native/nvidia-fs:2.27.3-ubuntu24.04
        use: disabled
      - ref: nvcr.io/nvidia/cloud-native/nvidia-sandbox-device-plugin:v0.0.3
        use: on-demand
      - ref: nvcr.io/nvidia/cloud-native/vgpu-device-manager:v0.4.2
        use: on-demand
      - ref: nvcr.io/nvidia/driver:580.126.20-ubuntu24.04
        use: operand
      - ref: nvcr.io/nvidia/gpu-operator:v26.3.2
        use: pod
      - ref: nvcr.io/nvidia/k8s-device-plugin:v0.19.2
        use: operand
      - ref: nvcr.io/nvidia/k8s/container-toolkit:v1.19.1
        use: operand
      - ref: nvcr.io/nvidia/k8s/dcgm-exporter:4.5.3-4.8.2-distroless
        use: operand
      - ref: nvcr.io/nvidia/kubevirt-gpu-device-plugin:v1.5.0
        use: on-demand
    imagesFrom: declared
  - name: grove
    type: Helm
    source: oci://ghcr.io/ai-dynamo/grove
    chart: grove-charts
    version: v0.1.0-alpha.11
    namespace: grove-system
    dependencyRefs:
      - kai-scheduler
      - nvidia-dra-driver-gpu
    values:
      config:
        network:
          autoMNNVLEnabled: true
        scheduler:
          defaultProfileName: kai-scheduler
        topologyAwareScheduling:
          enabled: true
    manifests:
      - path: components/grove/manifests/nvlink-binding.yaml
        text: |
          apiVersion: grove.io/v1alpha1
          kind: ClusterTopologyBinding
          metadata:
            name: nvlink
          spec:
            levels:
              - domain: gpuclique
                key: nvidia.com/gpu.clique
              - domain: host
                key: kubernetes.io/hostname
            schedulerTopologyBindings:
              - schedulerName: kai-scheduler
                topologyReference: nvlink
    health:
      workloads:
        - name: grove-operator
          kind: Deployment
          labels:
            app.kubernetes.io/name: grove-operator
      crds:
        - podcliques.grove.io
        - podcliquescalinggroups.grove.io
        - podcliquesets.grove.io
        - podgangs.scheduler.grove.io
    images:
      - ref: ghcr.io/ai-dynamo/grove/grove-initc:v0.1.0-alpha.11
        use: on-demand
      - ref: ghcr.io/ai-dynamo/grove/grove-operator:v0.1.0-alpha.11
        use: pod
    imagesFrom: declared
  - name: k8s-ephemeral-storage-metrics
    type: Helm
    source: https://jmcgrath207.github.io/k8s-ephemeral-storage-metrics/chart
    chart: k8s-ephemeral-storage-metrics
    version: 1.19.2
    namespace: monitoring
    dependencyRefs:
      - kube-prometheus-stack
      - prometheus-operator-crds
    health:
      workloads:
        - name: k8s-ephemeral-storage-metrics
          kind: Deployment
          labels:
            app.kubernetes.io/name: k8s-ephemeral-storage-metrics
    images:
      - ref: ghcr.io/jmcgrath207/k8s-ephemeral-storage-metrics:1.19.2
        use: pod
    imagesFrom: declared
  - name: kai-scheduler
    type: Helm
    source: oci://ghcr.io/kai-scheduler/kai-scheduler
    chart: kai-scheduler
    version: v0.16.7
    namespace: kai-scheduler
    dependencyRefs:
      - gpu-operator
    manifests:
      - path: components/kai-scheduler/manifests/nvlink-topology.yaml
        text: |
          apiVersion: kai.scheduler/v1alpha1
          kind: Topology
          metadata:
            name: nvlink
          spec:
            levels:
              - nodeLabel: nvidia.com/gpu.clique
              - nodeLabel: kubernetes.io/hostname
    health:
      workloads:
        - name: kai-operator
          kind: Deployment
          labels:
            app: kai-operator
        - name: kai-scheduler-default
          kind: Deployment
          labels:
            app: kai-scheduler-default
        - name: admission
          kind: Deployment
          labels:
            app: admission
        - name: binder
          kind: Deployment
          labels:
            app: binder
        - name: pod-grouper
          kind: Deployment
          labels:
            app: pod-grouper
        - name: podgroup-controller
          kind: Deployment
          labels:
            app: podgroup-controller
        - name: queue-controller
          kind: Deployment
          labels:
            app: queue-controller
        - name: node-scale-adjuster
          kind: Deployment
          labels:
            app: node-scale-adjuster
          optional: true
      crds:
        - podgroups.scheduling.run.ai
        - queues.scheduling.run.ai
    images:
      - ref: ghcr.io/kai-scheduler/kai-scheduler/admission:v0.16.7
        use: operand
      - ref: ghcr.io/kai-scheduler/kai-scheduler/binder:v0.16.7
        use: operand
      - ref: ghcr.io/kai-scheduler/kai-scheduler/crd-upgrader:v0.16.7
        use: hook
      - ref: ghcr.io/kai-scheduler/kai-scheduler/nodescaleadjuster:v0.16.7
        use: disabled
      - ref: ghcr.io/kai-scheduler/kai-scheduler/numa-placement-exporter:v0.16.7
        use: on-demand
      - ref: ghcr.io/kai-scheduler/kai-scheduler/operator:v0.16.7
        use: pod
      - ref: ghcr.io/kai-scheduler/kai-scheduler/podgroupcontroller:v0.16.7
        use: operand
      - ref: ghcr.io/kai-scheduler/kai-scheduler/podgrouper:v0.16.7
        use: operand
      - ref: ghcr.io/kai-scheduler/kai-scheduler/queuecontroller:v0.16.7
        use: operand
      - ref: ghcr.io/kai-scheduler/kai-scheduler/resourcereservation:v0.16.7
        use: on-demand
      - ref: ghcr.io/kai-scheduler/kai-scheduler/scalingpod:v0.16.7
        use: disabled
      - ref: ghcr.io/kai-scheduler/kai-scheduler/scheduler:v0.16.7
        use: operand
    imagesFrom: declared
  - name: kube-prometheus-stack
    type: Helm
    source: https://prometheus-community.github.io/helm-charts
    chart: kube-prometheus-stack
    version: 84.4.0
    namespace: monitoring
    dependencyRefs:
      - prometheus-operator-crds
    values:
      crds:
        enabled: false
      prometheus:
        prometheusSpec:
          podMonitorSelectorNilUsesHelmValues: false
          serviceMonitorSelectorNilUsesHelmValues: false
          storageSpec:
            volumeClaimTemplate:
              spec:
                accessModes:
                  - ReadWriteOnce
                resources:
                  requests:
                    storage: 50Gi
    health:
      workloads:
        - name: kube-prometheus-stack-operator
          kind: Deployment
          labels:
            app.kubernetes.io/component: prometheus-operator
        - name: prometheus-kube-prometheus-stack-prometheus
          kind: StatefulSet
          labels:
            app.kubernetes.io/name: prometheus
          unlessFalse: prometheus.enabled
        - name: alertmanager-kube-prometheus-stack-alertmanager
          kind: StatefulSet
          labels:
            app.kubernetes.io/name: alertmanager
          unlessFalse: alertmanager.enabled
        - name: kube-prometheus-stack-grafana
          kind: Deployment
          labels:
            app.kubernetes.io/name: grafana
          unlessFalse: grafana.enabled
        - name: kube-prometheus-stack-kube-state-metrics
          kind: Deployment
          labels:
            app.kubernetes.io/name: kube-state-metrics
          unlessFalse: kubeStateMetrics.enabled
        - name: kube-prometheus-stack-prometheus-node-exporter
          kind: DaemonSet
          labels:
            app.kubernetes.io/name: prometheus-node-exporter
          unlessFalse: nodeExporter.enabled
    images:
      - ref: docker.io/bats/bats:1.13.0
        use: hook
      - ref: docker.io/grafana/grafana:13.0.1
        use: pod
      - ref: ghcr.io/jkroepke/kube-webhook-certgen:1.8.2
        use: hook
      - ref: quay.io/kiwigrid/k8s-sidecar:2.7.1
        use: pod
      - ref: quay.io/prometheus-operator/prometheus-config-reloader:v0.90.1
        use: operand
      - ref: quay.io/prometheus-operator/prometheus-operator:v0.90.1
        use: pod
      - ref: quay.io/prometheus/alertmanager:v0.32.0
        use: operand
      - ref: quay.io/prometheus/node-exporter:v1.11.1
        use: pod
      - ref: quay.io/prometheus/prometheus:v3.11.3
        use: operand
      - ref: quay.io/thanos/thanos:v0.41.0
        use: on-demand
      - ref: registry.k8s.io/kube-state-metrics/kube-state-metrics:v2.18.0
        use: pod
    imagesFrom: declared
  - name: nfd
    type: Helm
    source: https://kubernetes-sigs.github.io/node-feature-discovery/charts
    chart: node-feature-discovery
    version: 0.18.3
    namespace: node-feature-discovery
    values:
      topologyUpdater:
        enable: true
      worker:
        tolerations:
          - key: nvidia.com/gpu
            operator: Exists
    health:
      workloads:
        - name: nfd-node-feature-discovery-master
          kind: Deployment
          labels:
            app.kubernetes.io/name: node-feature-discovery
            role: master
        - name: nfd-node-feature-discovery-worker
          kind: DaemonSet
          labels:
            app.kubernetes.io/name: node-feature-discovery
            role: worker
        - name: nfd-node-feature-discovery-gc
          kind: Deployment
          labels:
            app.kubernetes.io/name: node-feature-discovery
            role: gc
          unlessFalse: gc.enable
        - name: nfd-node-feature-discovery-topology-updater
          kind: DaemonSet
          labels:
            app.kubernetes.io/name: node-feature-discovery
            role: topology-updater
          optional: true
      crds:
        - nodefeaturerules.nfd.k8s-sigs.io
        - nodefeatures.nfd.k8s-sigs.io
    images:
      - ref: registry.k8s.io/nfd/node-feature-discovery:v0.18.3
        use: pod
    imagesFrom: declared
  - name: nodewright-customizations
    type: Helm
    source: ""
    namespace: skyhook
    dependencyRefs:
      - nodewright-operator
    values:
      accelerator: gb200
      intent: multiNodeTraining
      service: eks
    manifests:
      - path: components/nodewright-customizations/manifests/tuning.yaml
        text: |
          apiVersion: skyhook.nvidia.com/v1alpha1
          kind: Skyhook
          metadata:
            name: tuning
          spec:
            nodeSelectors:
              matchExpressions:
                - key: feature.node.kubernetes.io/pci-0302_10de.present
                  operator: Exists
            additionalTolerations:
              - key: nvidia.com/gpu
                operator: Exists
            interruptionBudget:
              count: 1
            packages:
              nvidia-tuned:
                image: ghcr.io/nvidia/nodewright-packages/nvidia-tuned
                version: 0.3.0
                interrupt:
                  type: reboot
                configMap:
                  accelerator: {{ .Values.accelerator }}
                  intent: {{ .Values.intent }}
                  service: {{ .Values.service }}
    health:
      resources:
        - type: skyhooks.skyhook.nvidia.com
          name: tuning
          fields:
            status.status: complete
    images:
      - ref: ghcr.io/nvidia/nodewright-packages/nvidia-tuned:0.3.0
        use: on-demand
    imagesFrom: rendered
  - name: nodewright-operator
    type: Helm
    source: https://helm.ngc.nvidia.com/nvidia/skyhook
    chart: skyhook-operator
    version: v0.15.1
    namespace: skyhook
    health:
      workloads:
        - name: nodewright-operator-skyhook-operator-controller-manager
          kind: Deployment
          labels:
            control-plane: controller-manager
      crds:
        - skyhooks.skyhook.nvidia.com
    images:
      - ref: docker.io/bitnami/kubectl:latest@sha256:1bc359beb3ae3982591349df11db50b0917b0596e8bed8ab9cf0c8a84a3502d1
        use: hook
      - ref: nvcr.io/nvidia/skyhook/agent:v6.4.1@sha256:dedf73c19455444e2663671368eaf3fcd657ea1417f0d8738c6133ed738b9c52
        use: on-demand
      - ref: nvcr.io/nvidia/skyhook/operator:v0.15.0@sha256:09e4f71cca8757818515f9e7dd4b8f47d30c642dc3a7efe1329d5c19efea76b9
        use: pod
      - ref: quay.io/brancz/kube-rbac-proxy:v0.15.0@sha256:2c7b120590cbe9f634f5099f2cbb91d0b668569023a81505ca124a5c437e7663
        use: pod
      - ref: registry.k8s.io/pause:3.10
        use: on-demand
    imagesFrom: declared
  - name: nvidia-dra-driver-gpu
    type: Helm
    source: oci://registry.k8s.io/dra-driver-nvidia/charts
    chart: dra-driver-nvidia-gpu
    version: 0.4.1
    namespace: nvidia-dra-driver
    dependencyRefs:
      - gpu-operator
    values:
      controller:
        affinity:
          nodeAffinity: null
      nvidiaDriverRoot: /run/nvidia/driver
      resources:
        gpus:
          enabled: false
    health:
      workloads:
        - name: dra-driver-nvidia-gpu-kubelet-plugin
          kind: DaemonSet
          labels:
            app.kubernetes.io/name: dra-driver-nvidia-gpu
        - name: dra-driver-nvidia-gpu-controller
          kind: Deployment
          labels:
            app.kubernetes.io/name: dra-driver-nvidia-gpu
          unlessFalse: resources.computeDomains.enabled
      crds:
        - computedomains.resource.nvidia.com
    images:
      - ref: registry.k8s.io/dra-driver-nvidia/dra-driver-nvidia-gpu:v0.4.1
        use: pod
    imagesFrom: declared
  - name: nvsentinel
    type: Helm
    source: oci://ghcr.io/nvidia
    chart: nvsentinel
    version: v1.9.0
    namespace: nvsentinel
    dependencyRefs:
      - cert-manager
      - gpu-operator
      - prometheus-operator-crds
    health:
      workloads:
        - name: labeler
          kind: Deployment
          labels:
            app.kubernetes.io/name: labeler
        - name: platform-connectors
          kind: DaemonSet
          labels:
            app.kubernetes.io/name: nvsentinel
        - name: metadata-collector
          kind: DaemonSet
          labels:
            app.kubernetes.io/name: metadata-collector
          unlessFalse: global.metadataCollector.enabled
        - name: gpu-health-monitor
          kind: DaemonSet
          labels:
            app.kubernetes.io/name: gpu-health-monitor
          unlessFalse: global.gpuHealthMonitor.enabled
        - name: syslog-health-monitor
          kind: DaemonSet
          labels:
            app.kubernetes.io/name: syslog-health-monitor
          unlessFalse: global.syslogHealthMonitor.enabled
    images:
      - ref: ghcr.io/nvidia/nvsentinel/gpu-health-monitor:v1.9.0-dcgm-3.x
        use: pod
      - ref: ghcr.io/nvidia/nvsentinel/gpu-health-monitor:v1.9.0-dcgm-4.x
        use: pod
      - ref: ghcr.io/nvidia/nvsentinel/labeler:v1.9.0
        use: pod
      - ref: ghcr.io/nvidia/nvsentinel/metadata-collector:v1.9.0
        use: pod
      - ref: ghcr.io/nvidia/nvsentinel/platform-connectors:v1.9.0
        use: pod
      - ref: ghcr.io/nvidia/nvsentinel/syslog-health-monitor:v1.9.0
        use: pod
    imagesFrom: declared
  - name: prometheus-adapter
    type: Helm
    source: https://prometheus-community.github.io/helm-charts
    chart: prometheus-adapter
    version: 5.3.0
    namespace: monitoring
    dependencyRefs:
      - kube-prometheus-stack
    values:
      prometheus:
        url: http://prometheus-operated.monitoring.svc
      rules:
        custom:
          - metricsQuery: avg(<<.Series>>{<<.LabelMatchers>>}) by (<<.GroupBy>>)
            name:
              as: gpu_utilization
            resources:
              template: <<.Resource>>
            seriesQuery: DCGM_FI_DEV_GPU_UTIL{namespace!="",pod!=""}
          - metricsQuery: sum(<<.Series>>{<<.LabelMatchers>>}) by (<<.GroupBy>>)
            name:
              as: gpu_memory_used
            resources:
              template: <<.Resource>>
            seriesQuery: DCGM_FI_DEV_FB_USED{namespace!="",pod!=""}
          - metricsQuery: sum(<<.Series>>{<<.LabelMatchers>>}) by (<<.GroupBy>>)
            name:
              as: gpu_power_usage
            resources:
              template: <<.Resource>>
            seriesQuery: DCGM_FI_DEV_POWER_USAGE{namespace!="",pod!=""}
        external:
          - metricsQuery: avg(<<.Series>>{<<.LabelMatchers>>})
            name:
              as: dcgm_gpu_power_usage
            resources:
              namespaced: false
            seriesQuery: DCGM_FI_DEV_POWER_USAGE
    health:
      workloads:
        - name: prometheus-adapter
          kind: Deployment
          labels:
            app.kubernetes.io/name: prometheus-adapter
    images:
      - ref: registry.k8s.io/prometheus-adapter/prometheus-adapter:v0.12.0
        use: pod
    imagesFrom: declared
  - name: prometheus-operator-crds
    type: Helm
    source: https://prometheus-community.github.io/helm-charts
    chart: prometheus-operator-crds
    version: 28.0.1
    namespace: monitoring
    health:
      crds:
        - alertmanagerconfigs.monitoring.coreos.com
        - alertmanagers.monitoring.coreos.com
        - podmonitors.monitoring.coreos.com
        - probes.monitoring.coreos.com
        - prometheuses.monitoring.coreos.com
        - prometheusrules.monitoring.coreos.com
        - servicemonitors.monitoring.coreos.com
        - thanosrulers.monitoring.coreos.com
    imagesFrom: declared
deploymentOrder:
  - aws-ebs-csi-driver
  - aws-efa
  - cert-manager
  - nfd
  - nodewright-operator
  - nodewright-customizations
  - prometheus-operator-crds
  - kube-prometheus-stack
  - gpu-operator
  - k8s-ephemeral-storage-metrics
  - kai-scheduler
  - nvidia-dra-driver-gpu
  - grove
  - nvsentinel
  - prometheus-adapter
validation:
  deployment:
    checks:
      - component-versions
      - operator-config
      - operator-health
      - expected-resources
      - gpu-operator-version
      - check-nvidia-smi
      - mnnvl-topology
    constraints:
      - name: Deployment.gpu-operator.version
        value: '>= v25.10.0'
      - name: Deployment.kai-scheduler.version
        value: '>= v0.15.2'
  conformance:
    checks:
      - platform-health
      - gpu-operator-health
      - dra-support
      - accelerator-metrics
      - ai-service-metrics
      - gang-scheduling
      - pod-autoscaling
      - cluster-autoscaling
      - topology-placement
  performance:
    checks:
      - nccl-all-reduce-bw-net
      - nccl-all-reduce-bw-nvls
    constraints:
      - name: nccl-all-reduce-bw-net
        value: '>= 40'
        unit: GB/s
      - name: nccl-all-reduce-bw-net.gpus-per-node
        value: "4"
      - name: nccl-all-reduce-bw-net.template
        value: efa
      - name: nccl-all-reduce-bw-nvls
        value: '>= 500'
        unit: GB/s
      - name: nccl-all-reduce-bw-nvls.gpus-per-node
        value: "4"
      - name: nccl-all-reduce-bw-nvls.template
        value: nvls
