# Each component's pin, and what a cluster shows when it works.
# docs/recipes.md describes the fields.
apiVersion: aicr.run/v1beta1
kind: ComponentRegistry
components:
  - name: agentgateway
    helm:
      defaultRepository: oci://cr.agentgateway.dev/charts
      defaultVersion: v2.2.1
      defaultNamespace: agentgateway-system
    health:
      workloads:
        - name: agentgateway
          kind: Deployment
          labels: {app.kubernetes.io/name: agentgateway}
        # The proxy. The inference-gateway check is what requires it.
        - name: inference-gateway
          kind: Deployment
          labels: {gateway.networking.k8s.io/gateway-name: inference-gateway}
          optional: true

  - name: agentgateway-crds
    helm:
      defaultRepository: oci://cr.agentgateway.dev/charts
      defaultVersion: v2.2.1
      defaultNamespace: agentgateway-system
    health:
      crds:
        - agentgatewaybackends.agentgateway.dev
        - agentgatewayparameters.agentgateway.dev
        - agentgatewaypolicies.agentgateway.dev

  - name: aws-ebs-csi-driver
    helm:
      defaultRepository: https://kubernetes-sigs.github.io/aws-ebs-csi-driver
      defaultVersion: 2.59.0
      defaultNamespace: kube-system
    health:
      workloads:
        - name: ebs-csi-controller
          kind: Deployment
          labels: {app.kubernetes.io/name: aws-ebs-csi-driver}
        - name: ebs-csi-node
          kind: DaemonSet
          labels: {app.kubernetes.io/name: aws-ebs-csi-driver}

  - name: aws-efa
    helm:
      defaultRepository: https://aws.github.io/eks-charts
      defaultChart: aws-efa-k8s-device-plugin
      defaultVersion: v0.5.26
      defaultNamespace: kube-system
    health:
      workloads:
        # It runs only on the instance types that have an EFA.
        - name: aws-efa-k8s-device-plugin
          kind: DaemonSet
          labels: {app.kubernetes.io/name: aws-efa-k8s-device-plugin}
          allowZero: true

  - name: cert-manager
    helm:
      defaultRepository: https://charts.jetstack.io
      defaultVersion: v1.20.2
      defaultNamespace: cert-manager
    onDemandImages:
      - quay.io/jetstack/cert-manager-acmesolver
    health:
      workloads:
        - name: cert-manager
          kind: Deployment
          labels: {app.kubernetes.io/name: cert-manager, app.kubernetes.io/component: controller}
        - name: cert-manager-cainjector
          kind: Deployment
          labels: {app.kubernetes.io/name: cainjector}
        - name: cert-manager-webhook
          kind: Deployment
          labels: {app.kubernetes.io/name: webhook}
      crds:
        - certificates.cert-manager.io
        - clusterissuers.cert-manager.io
        - issuers.cert-manager.io

  # What GKE, or OKE's add-on, runs on a GPU pool. No recipe installs it.
  - name: cloud-device-plugin
    offersGPUs: true
    health:
      workloads:
        # GKE has one for each size of node and each system.
        - name: nvidia-gpu-device-plugin
          kind: DaemonSet
          labels: {k8s-app: nvidia-gpu-device-plugin}
          allowZero: true

  # For clusters without the GPU operator. No recipe installs it.
  - name: dcgm-exporter
    helm:
      defaultRepository: https://nvidia.github.io/dcgm-exporter/helm-charts
    health:
      workloads:
        - {name: dcgm-exporter, kind: DaemonSet, labels: {app.kubernetes.io/name: dcgm-exporter}, allowZero: true}
        - {name: dcgm-exporter, kind: DaemonSet, image: nvidia/k8s/dcgm-exporter, allowZero: true}

  - name: dynamo-platform
    helm:
      defaultRepository: https://helm.ngc.nvidia.com/nvidia/ai-dynamo
      defaultVersion: 1.2.0
      defaultNamespace: dynamo-system
    health:
      workloads:
        - name: dynamo-platform-dynamo-operator-controller-manager
          kind: Deployment
          labels: {app.kubernetes.io/part-of: dynamo-operator, app.kubernetes.io/component: manager}
        # Whether the chart brings NATS depends on its version.
        - name: dynamo-platform-nats
          kind: StatefulSet
          labels: {app.kubernetes.io/name: nats}
          optional: true
      crds:
        - dynamocomponentdeployments.nvidia.com
        - dynamographdeployments.nvidia.com

  # The version that agentgateway is built with.
  - name: gateway-api-crds
    kustomize:
      defaultSource: https://github.com/kubernetes-sigs/gateway-api
      defaultPath: config/crd
      defaultTag: v1.4.1
    health:
      crds:
        - gatewayclasses.gateway.networking.k8s.io
        - gateways.gateway.networking.k8s.io
        - httproutes.gateway.networking.k8s.io

  - name: gke-nccl-tcpxo
    helm:
      defaultNamespace: kube-system
    health:
      workloads:
        - name: nccl-tcpxo-installer
          kind: DaemonSet
          labels: {k8s-app: nccl-tcpxo-installer}
        - name: device-injector
          kind: DaemonSet
          labels: {k8s-app: device-injector}

  - name: gpu-operator
    helm:
      defaultRepository: https://helm.ngc.nvidia.com/nvidia
      defaultVersion: v26.3.2
      defaultNamespace: gpu-operator
    offersGPUs: true
    valuesIn: clusterpolicies.nvidia.com
    imageTags:
      nvcr.io/nvidia/driver: "{tag}-{os}"
      nvcr.io/nvidia/cloud-native/gdrdrv: "{tag}-{os}"
      nvcr.io/nvidia/cloud-native/nvidia-fs: "{tag}-{os}"
    # These are containers of the driver's pod.
    imagesUnlessFalse:
      nvcr.io/nvidia/cloud-native/gdrdrv: driver.enabled
      nvcr.io/nvidia/cloud-native/nvidia-fs: driver.enabled
    onDemandImages:
      - nvcr.io/nvidia/cloud-native/k8s-cc-manager
      - nvcr.io/nvidia/cloud-native/k8s-driver-manager
      - nvcr.io/nvidia/cloud-native/nvidia-sandbox-device-plugin
      - nvcr.io/nvidia/cloud-native/vgpu-device-manager
      - nvcr.io/nvidia/kubevirt-gpu-device-plugin
    operands:
      - gpu-feature-discovery
      - nvidia-container-toolkit-daemonset
      - nvidia-dcgm
      - nvidia-dcgm-exporter
      - nvidia-device-plugin-daemonset
      - nvidia-device-plugin-mps-control-daemon
      - nvidia-driver-daemonset
      - nvidia-mig-manager
      - nvidia-operator-validator
    health:
      workloads:
        - name: gpu-operator
          kind: Deployment
          labels: {app.kubernetes.io/component: gpu-operator}
        - name: nvidia-operator-validator
          kind: DaemonSet
          labels: {app: nvidia-operator-validator}
          everyGPUNode: true
        # Its name and its app label vary with the kernel and the OS.
        - name: nvidia-driver-daemonset
          kind: DaemonSet
          labels: {app.kubernetes.io/component: nvidia-driver}
          unlessFalse: driver.enabled
          everyGPUNode: true
        - name: nvidia-container-toolkit-daemonset
          kind: DaemonSet
          labels: {app: nvidia-container-toolkit-daemonset}
          unlessFalse: toolkit.enabled
          everyGPUNode: true
        - name: nvidia-device-plugin-daemonset
          kind: DaemonSet
          labels: {app: nvidia-device-plugin-daemonset}
          unlessFalse: devicePlugin.enabled
          everyGPUNode: true
        # It wants no pod unless a node shares its GPUs through MPS.
        - name: nvidia-device-plugin-mps-control-daemon
          kind: DaemonSet
          labels: {app: nvidia-device-plugin-mps-control-daemon}
          unlessFalse: devicePlugin.enabled
          allowZero: true
        - name: gpu-feature-discovery
          kind: DaemonSet
          labels: {app: gpu-feature-discovery}
          unlessFalse: gfd.enabled
          everyGPUNode: true
        - name: nvidia-dcgm
          kind: DaemonSet
          labels: {app: nvidia-dcgm}
          unlessFalse: dcgm.enabled
          everyGPUNode: true
        - name: nvidia-dcgm-exporter
          kind: DaemonSet
          labels: {app: nvidia-dcgm-exporter}
          unlessFalse: dcgmExporter.enabled
          everyGPUNode: true
        # It wants no pod where no GPU has MIG.
        - name: nvidia-mig-manager
          kind: DaemonSet
          labels: {app: nvidia-mig-manager}
          unlessFalse: migManager.enabled
          allowZero: true
        - name: nvidia-node-status-exporter
          kind: DaemonSet
          labels: {app: nvidia-node-status-exporter}
          optional: true
          everyGPUNode: true
      crds:
        - clusterpolicies.nvidia.com
      resources:
        # The state is also ready with no GPU node at all; the reason tells.
        # There is only ever one, and OLM gives it another name than the chart does.
        - type: clusterpolicies.nvidia.com
          fields:
            status.state: ready
            status.conditions.Ready.reason: Reconciled

  - name: grove
    helm:
      defaultRepository: oci://ghcr.io/ai-dynamo/grove
      defaultChart: grove-charts
      defaultVersion: v0.1.0-alpha.11
      defaultNamespace: grove-system
    imageTags:
      ghcr.io/ai-dynamo/grove/grove-initc: "{version}"
    onDemandImages:
      - ghcr.io/ai-dynamo/grove/grove-initc
    health:
      workloads:
        - name: grove-operator
          kind: Deployment
          labels: {app.kubernetes.io/name: grove-operator}
      crds:
        - podcliques.grove.io
        - podcliquescalinggroups.grove.io
        - podcliquesets.grove.io
        - podgangs.scheduler.grove.io

  # The version that agentgateway is built with.
  - name: inference-extension-crds
    kustomize:
      defaultSource: https://github.com/kubernetes-sigs/gateway-api-inference-extension
      defaultPath: config/crd
      defaultTag: v1.1.0
    health:
      crds:
        - inferencepools.inference.networking.k8s.io

  - name: k8s-ephemeral-storage-metrics
    helm:
      defaultRepository: https://jmcgrath207.github.io/k8s-ephemeral-storage-metrics/chart
      defaultVersion: 1.19.2
      defaultNamespace: monitoring
    health:
      workloads:
        - name: k8s-ephemeral-storage-metrics
          kind: Deployment
          labels: {app.kubernetes.io/name: k8s-ephemeral-storage-metrics}

  - name: kai-scheduler
    helm:
      defaultRepository: oci://ghcr.io/kai-scheduler/kai-scheduler
      defaultVersion: v0.16.7
      defaultNamespace: kai-scheduler
    onDemandImages:
      - ghcr.io/kai-scheduler/kai-scheduler/numa-placement-exporter
      - ghcr.io/kai-scheduler/kai-scheduler/resourcereservation
      - ghcr.io/kai-scheduler/kai-scheduler/scalingpod
    operands:
      - admission
      - binder
      - kai-scheduler-default
      - pod-grouper
      - podgroup-controller
      - queue-controller
    health:
      workloads:
        - {name: kai-operator, kind: Deployment, labels: {app: kai-operator}}
        - {name: kai-scheduler-default, kind: Deployment, labels: {app: kai-scheduler-default}}
        - {name: admission, kind: Deployment, labels: {app: admission}}
        - {name: binder, kind: Deployment, labels: {app: binder}}
        - {name: pod-grouper, kind: Deployment, labels: {app: pod-grouper}}
        - {name: podgroup-controller, kind: Deployment, labels: {app: podgroup-controller}}
        - {name: queue-controller, kind: Deployment, labels: {app: queue-controller}}
        - {name: node-scale-adjuster, kind: Deployment, labels: {app: node-scale-adjuster}, optional: true}
      crds:
        - podgroups.scheduling.run.ai
        - queues.scheduling.run.ai

  - name: kube-prometheus-stack
    helm:
      defaultRepository: https://prometheus-community.github.io/helm-charts
      defaultVersion: 84.4.0
      defaultNamespace: monitoring
    onDemandImages:
      - quay.io/thanos/thanos
    operands:
      - alertmanager-kube-prometheus-stack-alertmanager
      - prometheus-kube-prometheus-stack-prometheus
    health:
      workloads:
        - name: kube-prometheus-stack-operator
          kind: Deployment
          labels: {app.kubernetes.io/component: prometheus-operator}
        - name: prometheus-kube-prometheus-stack-prometheus
          kind: StatefulSet
          labels: {app.kubernetes.io/name: prometheus}
          unlessFalse: prometheus.enabled
        - name: alertmanager-kube-prometheus-stack-alertmanager
          kind: StatefulSet
          labels: {app.kubernetes.io/name: alertmanager}
          unlessFalse: alertmanager.enabled
        - name: kube-prometheus-stack-grafana
          kind: Deployment
          labels: {app.kubernetes.io/name: grafana}
          unlessFalse: grafana.enabled
        - name: kube-prometheus-stack-kube-state-metrics
          kind: Deployment
          labels: {app.kubernetes.io/name: kube-state-metrics}
          unlessFalse: kubeStateMetrics.enabled
        - name: kube-prometheus-stack-prometheus-node-exporter
          kind: DaemonSet
          labels: {app.kubernetes.io/name: prometheus-node-exporter}
          unlessFalse: nodeExporter.enabled
          everyGPUNode: true

  - name: kubeflow-trainer
    helm:
      defaultRepository: oci://ghcr.io/kubeflow/charts
      defaultVersion: 2.2.0
      defaultNamespace: kubeflow
    onDemandImages:
      - docker.io/pytorch/pytorch
    health:
      workloads:
        - name: kubeflow-trainer-controller-manager
          kind: Deployment
          labels: {app.kubernetes.io/name: kubeflow-trainer, app.kubernetes.io/component: manager}
        - name: jobset-controller
          kind: Deployment
          labels: {app.kubernetes.io/name: jobset}
          unlessFalse: jobset.install
      crds:
        - clustertrainingruntimes.trainer.kubeflow.org
        - jobsets.jobset.x-k8s.io
        - trainingruntimes.trainer.kubeflow.org
        - trainjobs.trainer.kubeflow.org

  - name: kuberay-operator
    helm:
      defaultRepository: https://ray-project.github.io/kuberay-helm/
      defaultVersion: 1.7.0
      defaultNamespace: kuberay-system
    health:
      workloads:
        - name: kuberay-operator
          kind: Deployment
          labels: {app.kubernetes.io/name: kuberay-operator}
      crds:
        - rayclusters.ray.io
        - rayjobs.ray.io
        - rayservices.ray.io

  - name: network-operator
    helm:
      defaultRepository: https://helm.ngc.nvidia.com/nvidia
      defaultVersion: 26.1.1
      defaultNamespace: nvidia-network-operator
    imageTags:
      nvcr.io/nvidia/mellanox/doca-driver: "{tag}-{os}-{arch}"
    health:
      workloads:
        - name: network-operator
          kind: Deployment
          labels: {app.kubernetes.io/name: network-operator}
        # These two need a NicClusterPolicy and nodes with a Mellanox NIC.
        - name: mofed
          kind: DaemonSet
          labels: {mofed-ds-format-version: "1"}
          optional: true
          allowZero: true
        - name: rdma-shared-dp-ds
          kind: DaemonSet
          image: k8s-rdma-shared-dev-plugin
          optional: true
          allowZero: true
      crds:
        - nicclusterpolicies.mellanox.com

  - name: nfd
    helm:
      defaultRepository: https://kubernetes-sigs.github.io/node-feature-discovery/charts
      defaultChart: node-feature-discovery
      defaultVersion: 0.18.3
      defaultNamespace: node-feature-discovery
    health:
      workloads:
        - name: nfd-node-feature-discovery-master
          kind: Deployment
          labels: {app.kubernetes.io/name: node-feature-discovery, role: master}
        - name: nfd-node-feature-discovery-worker
          kind: DaemonSet
          labels: {app.kubernetes.io/name: node-feature-discovery, role: worker}
          everyGPUNode: true
        - name: nfd-node-feature-discovery-gc
          kind: Deployment
          labels: {app.kubernetes.io/name: node-feature-discovery, role: gc}
          unlessFalse: gc.enable
        # No other component reads what it publishes.
        - name: nfd-node-feature-discovery-topology-updater
          kind: DaemonSet
          labels: {app.kubernetes.io/name: node-feature-discovery, role: topology-updater}
          optional: true
      crds:
        - nodefeaturerules.nfd.k8s-sigs.io
        - nodefeatures.nfd.k8s-sigs.io

  - name: nodewright-customizations
    helm:
      defaultNamespace: skyhook
    onDemandImages:
      - ghcr.io/nvidia/nodewright-packages/nvidia-tuned
      - ghcr.io/nvidia/nodewright-packages/nvidia-tuning-gke
    health:
      resources:
        - type: skyhooks.skyhook.nvidia.com
          name: tuning
          fields:
            status.status: complete

  - name: nodewright-operator
    helm:
      defaultRepository: https://helm.ngc.nvidia.com/nvidia/skyhook
      defaultChart: skyhook-operator
      defaultVersion: v0.15.1
      defaultNamespace: skyhook
    onDemandImages:
      - nvcr.io/nvidia/skyhook/agent
      - registry.k8s.io/pause
    health:
      workloads:
        # The other labels carry the chart's name, which later versions change.
        - name: nodewright-operator-skyhook-operator-controller-manager
          kind: Deployment
          labels: {control-plane: controller-manager}
      crds:
        - skyhooks.skyhook.nvidia.com

  # For clusters without the GPU operator. No recipe installs it.
  - name: nvidia-device-plugin
    helm:
      defaultRepository: https://nvidia.github.io/k8s-device-plugin
    offersGPUs: true
    health:
      workloads:
        # From its chart, or from its static manifest, which has no labels.
        # gpu-nodes tells of a node that lacks it.
        - name: nvidia-device-plugin
          kind: DaemonSet
          labels: {app.kubernetes.io/name: nvidia-device-plugin}
          except: [gpu-feature-discovery, mps-control-daemon]
          allowZero: true
        - name: nvidia-device-plugin
          kind: DaemonSet
          image: nvidia/k8s-device-plugin
          except: [gpu-feature-discovery, mps-control-daemon]
          allowZero: true

  - name: nvidia-dra-driver-gpu
    helm:
      defaultRepository: oci://registry.k8s.io/dra-driver-nvidia/charts
      defaultChart: dra-driver-nvidia-gpu
      defaultVersion: 0.4.1
      defaultNamespace: nvidia-dra-driver
    offersGPUs: true
    health:
      workloads:
        - name: dra-driver-nvidia-gpu-kubelet-plugin
          kind: DaemonSet
          labels: {app.kubernetes.io/name: dra-driver-nvidia-gpu}
          everyGPUNode: true
        - name: dra-driver-nvidia-gpu-controller
          kind: Deployment
          labels: {app.kubernetes.io/name: dra-driver-nvidia-gpu}
          unlessFalse: resources.computeDomains.enabled
      crds:
        - computedomains.resource.nvidia.com

  - name: nvsentinel
    helm:
      defaultRepository: oci://ghcr.io/nvidia
      defaultVersion: v1.9.0
      defaultNamespace: nvsentinel
    health:
      workloads:
        - name: labeler
          kind: Deployment
          labels: {app.kubernetes.io/name: labeler}
        - name: platform-connectors
          kind: DaemonSet
          labels: {app.kubernetes.io/name: nvsentinel}
          everyGPUNode: true
        - name: metadata-collector
          kind: DaemonSet
          labels: {app.kubernetes.io/name: metadata-collector}
          unlessFalse: global.metadataCollector.enabled
          everyGPUNode: true
        # Each of these selects a pair of DaemonSets, of which one wants no pod.
        - name: gpu-health-monitor
          kind: DaemonSet
          labels: {app.kubernetes.io/name: gpu-health-monitor}
          unlessFalse: global.gpuHealthMonitor.enabled
          everyGPUNode: true
        - name: syslog-health-monitor
          kind: DaemonSet
          labels: {app.kubernetes.io/name: syslog-health-monitor}
          unlessFalse: global.syslogHealthMonitor.enabled
          everyGPUNode: true

  - name: prometheus-adapter
    helm:
      defaultRepository: https://prometheus-community.github.io/helm-charts
      defaultVersion: 5.3.0
      defaultNamespace: monitoring
    health:
      workloads:
        - name: prometheus-adapter
          kind: Deployment
          labels: {app.kubernetes.io/name: prometheus-adapter}

  - name: prometheus-operator-crds
    helm:
      defaultRepository: https://prometheus-community.github.io/helm-charts
      defaultVersion: 28.0.1
      defaultNamespace: monitoring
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

  - name: volcano
    helm:
      defaultRepository: https://volcano-sh.github.io/helm-charts
      defaultVersion: 1.15.1
      defaultNamespace: volcano-system
    health:
      workloads:
        - {name: volcano-scheduler, kind: Deployment, labels: {app: volcano-scheduler}}
        - {name: volcano-controllers, kind: Deployment, labels: {app: volcano-controller}}
        - {name: volcano-admission, kind: Deployment, labels: {app: volcano-admission}}
      crds:
        - podgroups.scheduling.volcano.sh
        - queues.scheduling.volcano.sh
