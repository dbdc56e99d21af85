# What each component's chart makes, and what its operator then adds. It follows
# their sources, not the catalog's health rules, so that it can test those rules.
# A recipe's manifests are not here: Fill applies them as they are.
#
# ${version} and ${namespace} are the recipe's, ${os} is the GPU nodes' system,
# and any other ${a.b} is a Helm value, from the recipe or else from `defaults`.
# What has `when` exists only where all those values are true.
# A CRD is "group/version Kind plural scope", and then the values of its `when`.
# `tolerations` names a Helm value; a DaemonSet without it has none.
#
# An `operand` is made, and `statuses` are given to the resources of their types,
# only once the workload named by `operator` has a ready pod.

nfd:
  defaults:
    gc: {enable: true}
  labels:
    helm.sh/chart: node-feature-discovery-${version}
    app.kubernetes.io/name: node-feature-discovery
    app.kubernetes.io/version: v${version}
  image: registry.k8s.io/nfd/node-feature-discovery:v${version}
  crds:
    - nfd.k8s-sigs.io/v1alpha1 NodeFeature nodefeatures Namespaced
    - nfd.k8s-sigs.io/v1alpha1 NodeFeatureGroup nodefeaturegroups Namespaced
    - nfd.k8s-sigs.io/v1alpha1 NodeFeatureRule nodefeaturerules Cluster
    - topology.node.k8s.io/v1alpha2 NodeResourceTopology noderesourcetopologies Cluster topologyUpdater.enable topologyUpdater.createCRDs
  workloads:
    - {name: nfd-node-feature-discovery-master, labels: {role: master}}
    - {name: nfd-node-feature-discovery-gc, labels: {role: gc}, when: gc.enable}
    - {name: nfd-node-feature-discovery-worker, kind: DaemonSet, labels: {role: worker}, tolerations: worker.tolerations}
    - name: nfd-node-feature-discovery-topology-updater
      kind: DaemonSet
      labels: {role: topology-updater}
      when: topologyUpdater.enable
      tolerations: topologyUpdater.tolerations

cert-manager:
  labels:
    helm.sh/chart: cert-manager-${version}
    app.kubernetes.io/version: ${version}
  crds:
    - acme.cert-manager.io/v1 Challenge challenges Namespaced crds.enabled
    - acme.cert-manager.io/v1 Order orders Namespaced crds.enabled
    - cert-manager.io/v1 Certificate certificates Namespaced crds.enabled
    - cert-manager.io/v1 CertificateRequest certificaterequests Namespaced crds.enabled
    - cert-manager.io/v1 ClusterIssuer clusterissuers Cluster crds.enabled
    - cert-manager.io/v1 Issuer issuers Namespaced crds.enabled
  workloads:
    - name: cert-manager
      labels: {app: cert-manager, app.kubernetes.io/name: cert-manager, app.kubernetes.io/component: controller}
      image: quay.io/jetstack/cert-manager-controller:${version}
    - name: cert-manager-cainjector
      labels: {app: cainjector, app.kubernetes.io/name: cainjector, app.kubernetes.io/component: cainjector}
      image: quay.io/jetstack/cert-manager-cainjector:${version}
    - name: cert-manager-webhook
      labels: {app: webhook, app.kubernetes.io/name: webhook, app.kubernetes.io/component: webhook}
      image: quay.io/jetstack/cert-manager-webhook:${version}

# NVIDIA/gpu-operator: the operands are in assets/, and isStateEnabled in
# controllers/state_manager.go picks them. agents.go has the labels,
# and statuses.go the ClusterPolicy's status.
gpu-operator:
  operator: gpu-operator
  defaults:
    daemonsets:
      tolerations: &gpu-taint [{key: nvidia.com/gpu, operator: Exists, effect: NoSchedule}]
    operator: {runtimeClass: nvidia}
    cdi: {enabled: true}
    mig: {strategy: single}
    driver: {enabled: true, version: 580.126.20, rdma: {enabled: false}}
    toolkit: {enabled: true, version: v1.19.1}
    devicePlugin: {enabled: true, version: v0.19.2}
    gfd: {enabled: true, version: v0.19.2}
    dcgm: {enabled: false, version: 4.5.2-1-ubuntu22.04}
    dcgmExporter: {enabled: true, version: 4.5.3-4.8.2-distroless}
    migManager: {enabled: true, version: v0.14.2, config: {default: all-disabled}}
    gdrcopy: {enabled: false}
    gds: {enabled: false}
    sandboxWorkloads: {enabled: false}
  labels:
    helm.sh/chart: gpu-operator-${version}
    app.kubernetes.io/managed-by: gpu-operator
  crds:
    - nvidia.com/v1 ClusterPolicy clusterpolicies Cluster
    - nvidia.com/v1alpha1 NVIDIADriver nvidiadrivers Cluster
  workloads:
    - name: gpu-operator
      labels:
        app.kubernetes.io/name: gpu-operator
        app.kubernetes.io/component: gpu-operator
        app.kubernetes.io/managed-by: Helm
        app.kubernetes.io/version: ${version}
      image: nvcr.io/nvidia/gpu-operator:${version}
      priority: system-node-critical
    - name: nvidia-driver-daemonset
      <<: &gpu-operand {kind: DaemonSet, operand: true, priority: system-node-critical, tolerations: daemonsets.tolerations}
      when: driver.enabled
      labels: {app.kubernetes.io/component: nvidia-driver}
      nodes: {nvidia.com/gpu.deploy.driver: "true"}
      image: nvcr.io/nvidia/driver:${driver.version}-${os}
    - name: nvidia-container-toolkit-daemonset
      <<: *gpu-operand
      when: toolkit.enabled
      nodes: {nvidia.com/gpu.deploy.container-toolkit: "true"}
      image: nvcr.io/nvidia/k8s/container-toolkit:${toolkit.version}
    - name: nvidia-device-plugin-daemonset
      <<: *gpu-operand
      when: devicePlugin.enabled
      nodes: {nvidia.com/gpu.deploy.device-plugin: "true"}
      image: nvcr.io/nvidia/k8s-device-plugin:${devicePlugin.version}
    - name: nvidia-device-plugin-mps-control-daemon
      <<: *gpu-operand
      when: devicePlugin.enabled
      nodes: {nvidia.com/gpu.deploy.device-plugin: "true", nvidia.com/mps.capable: "true"}
      image: nvcr.io/nvidia/k8s-device-plugin:${devicePlugin.version}
    - name: gpu-feature-discovery
      <<: *gpu-operand
      when: gfd.enabled
      nodes: {nvidia.com/gpu.deploy.gpu-feature-discovery: "true"}
      image: nvcr.io/nvidia/k8s-device-plugin:${gfd.version}
    - name: nvidia-dcgm
      <<: *gpu-operand
      when: dcgm.enabled
      nodes: {nvidia.com/gpu.deploy.dcgm: "true"}
      image: nvcr.io/nvidia/cloud-native/dcgm:${dcgm.version}
    - name: nvidia-dcgm-exporter
      <<: *gpu-operand
      when: dcgmExporter.enabled
      nodes: {nvidia.com/gpu.deploy.dcgm-exporter: "true"}
      image: nvcr.io/nvidia/k8s/dcgm-exporter:${dcgmExporter.version}
      service: {name: nvidia-dcgm-exporter, port: 9400, portName: gpu-metrics}
    - name: nvidia-mig-manager
      <<: *gpu-operand
      when: migManager.enabled
      nodes: {nvidia.com/gpu.deploy.mig-manager: "true"}
      image: nvcr.io/nvidia/cloud-native/k8s-mig-manager:${migManager.version}
    - name: nvidia-operator-validator
      <<: *gpu-operand
      labels: {app.kubernetes.io/part-of: gpu-operator}
      nodes: {nvidia.com/gpu.deploy.operator-validator: "true"}
      image: nvcr.io/nvidia/gpu-operator:${version}
  objects:
    - {apiVersion: node.k8s.io/v1, kind: RuntimeClass, metadata: {name: "${operator.runtimeClass}"}, handler: "${operator.runtimeClass}", operand: true}
    # Its spec is the component's values.
    - {apiVersion: nvidia.com/v1, kind: ClusterPolicy, metadata: {name: cluster-policy}}

prometheus-operator-crds:
  crds:
    - monitoring.coreos.com/v1 Alertmanager alertmanagers Namespaced
    - monitoring.coreos.com/v1 PodMonitor podmonitors Namespaced
    - monitoring.coreos.com/v1 Probe probes Namespaced
    - monitoring.coreos.com/v1 Prometheus prometheuses Namespaced
    - monitoring.coreos.com/v1 PrometheusRule prometheusrules Namespaced
    - monitoring.coreos.com/v1 ServiceMonitor servicemonitors Namespaced
    - monitoring.coreos.com/v1 ThanosRuler thanosrulers Namespaced
    - monitoring.coreos.com/v1alpha1 AlertmanagerConfig alertmanagerconfigs Namespaced
    - monitoring.coreos.com/v1alpha1 PrometheusAgent prometheusagents Namespaced
    - monitoring.coreos.com/v1alpha1 ScrapeConfig scrapeconfigs Namespaced

# prometheus-operator: statefulset.go in pkg/prometheus/server and pkg/alertmanager.
kube-prometheus-stack:
  operator: kube-prometheus-stack-operator
  defaults:
    prometheus: {enabled: true}
    prometheus-node-exporter:
      tolerations: [{operator: Exists, effect: NoSchedule}]
    grafana: {enabled: true}
    alertmanager: {enabled: true}
  workloads:
    - name: kube-prometheus-stack-operator
      labels:
        chart: kube-prometheus-stack-${version}
        app: kube-prometheus-stack-operator
        app.kubernetes.io/name: kube-prometheus-stack-prometheus-operator
        app.kubernetes.io/component: prometheus-operator
        app.kubernetes.io/part-of: kube-prometheus-stack
        app.kubernetes.io/version: ${version}
      image: quay.io/prometheus-operator/prometheus-operator:v0.90.1
    - name: kube-prometheus-stack-grafana
      when: grafana.enabled
      labels: {helm.sh/chart: grafana-12.3.0, app.kubernetes.io/name: grafana}
      image: docker.io/grafana/grafana:13.0.1
    - name: kube-prometheus-stack-kube-state-metrics
      labels: {helm.sh/chart: kube-state-metrics-7.3.0, app.kubernetes.io/name: kube-state-metrics}
      image: registry.k8s.io/kube-state-metrics/kube-state-metrics:v2.18.0
    - name: kube-prometheus-stack-prometheus-node-exporter
      kind: DaemonSet
      labels: {helm.sh/chart: prometheus-node-exporter-4.53.1, app.kubernetes.io/name: prometheus-node-exporter}
      image: quay.io/prometheus/node-exporter:v1.11.1
      tolerations: prometheus-node-exporter.tolerations
    - name: prometheus-kube-prometheus-stack-prometheus
      kind: StatefulSet
      operand: true
      when: prometheus.enabled
      labels: {app.kubernetes.io/name: prometheus, app.kubernetes.io/managed-by: prometheus-operator}
      image: quay.io/prometheus/prometheus:v3.11.3
      service: {name: prometheus-operated, port: 9090, portName: web}
    - name: alertmanager-kube-prometheus-stack-alertmanager
      kind: StatefulSet
      operand: true
      when: alertmanager.enabled
      labels: {app.kubernetes.io/name: alertmanager, app.kubernetes.io/managed-by: prometheus-operator}
      image: quay.io/prometheus/alertmanager:v0.32.0

prometheus-adapter:
  workloads:
    - name: prometheus-adapter
      labels:
        helm.sh/chart: prometheus-adapter-${version}
        app.kubernetes.io/name: prometheus-adapter
      image: registry.k8s.io/prometheus-adapter/prometheus-adapter:v0.12.0

k8s-ephemeral-storage-metrics:
  workloads:
    - name: k8s-ephemeral-storage-metrics
      labels:
        helm.sh/chart: k8s-ephemeral-storage-metrics-${version}
        app.kubernetes.io/name: k8s-ephemeral-storage-metrics
      image: ghcr.io/jmcgrath207/k8s-ephemeral-storage-metrics:${version}

nvidia-dra-driver-gpu:
  defaults:
    resources: {gpus: {enabled: true}, computeDomains: {enabled: true}}
    kubeletPlugin: {tolerations: *gpu-taint}
  labels:
    helm.sh/chart: dra-driver-nvidia-gpu-${version}
    app.kubernetes.io/name: dra-driver-nvidia-gpu
  image: registry.k8s.io/dra-driver-nvidia/dra-driver-nvidia-gpu:v${version}
  crds:
    - resource.nvidia.com/v1beta1 ComputeDomain computedomains Namespaced
    - resource.nvidia.com/v1beta1 ComputeDomainClique computedomaincliques Namespaced
  workloads:
    - {name: dra-driver-nvidia-gpu-controller, priority: system-node-critical, when: resources.computeDomains.enabled}
    - name: dra-driver-nvidia-gpu-kubelet-plugin
      kind: DaemonSet
      priority: system-node-critical
      tolerations: kubeletPlugin.tolerations
      nodes: {nvidia.com/gpu.present: "true"}
  objects:
    - apiVersion: resource.k8s.io/v1
      kind: DeviceClass
      metadata: {name: gpu.nvidia.com}
      when: resources.gpus.enabled
      spec: {selectors: [{cel: {expression: device.driver == "gpu.nvidia.com"}}]}
    - apiVersion: resource.k8s.io/v1
      kind: DeviceClass
      metadata: {name: compute-domain-daemon.nvidia.com}
      when: resources.computeDomains.enabled
      spec: &compute-domain {selectors: [{cel: {expression: device.driver == "compute-domain.nvidia.com"}}]}
    - apiVersion: resource.k8s.io/v1
      kind: DeviceClass
      metadata: {name: compute-domain-default-channel.nvidia.com}
      when: resources.computeDomains.enabled
      spec: *compute-domain

# KAI-Scheduler: pkg/operator/operands.
kai-scheduler:
  operator: kai-operator
  crds:
    - kai.scheduler/v1 Config configs Cluster
    - kai.scheduler/v1 SchedulingShard schedulingshards Cluster
    - kai.scheduler/v1alpha1 Topology topologies Cluster
    - scheduling.run.ai/v1alpha2 BindRequest bindrequests Namespaced
    - scheduling.run.ai/v2 Queue queues Cluster
    - scheduling.run.ai/v2alpha2 PodGroup podgroups Namespaced
  workloads:
    - {name: kai-operator, labels: {app: kai-operator}, image: "ghcr.io/kai-scheduler/kai-scheduler/operator:${version}"}
    - {name: kai-scheduler-default, operand: true, image: "ghcr.io/kai-scheduler/kai-scheduler/scheduler:${version}"}
    - {name: admission, operand: true, image: "ghcr.io/kai-scheduler/kai-scheduler/admission:${version}"}
    - {name: binder, operand: true, image: "ghcr.io/kai-scheduler/kai-scheduler/binder:${version}"}
    - {name: pod-grouper, operand: true, image: "ghcr.io/kai-scheduler/kai-scheduler/podgrouper:${version}"}
    - {name: podgroup-controller, operand: true, image: "ghcr.io/kai-scheduler/kai-scheduler/podgroupcontroller:${version}"}
    - {name: queue-controller, operand: true, image: "ghcr.io/kai-scheduler/kai-scheduler/queuecontroller:${version}"}
  objects:
    - {apiVersion: scheduling.k8s.io/v1, kind: PriorityClass, metadata: {name: train}, value: 50}
    - apiVersion: scheduling.run.ai/v2
      kind: Queue
      metadata: {name: default-parent-queue}
      spec:
        resources: &unlimited
          gpu: &no-limit {quota: 0, limit: -1, overQuotaWeight: 1}
          cpu: *no-limit
          memory: *no-limit
    - apiVersion: scheduling.run.ai/v2
      kind: Queue
      metadata: {name: default-queue}
      spec: {parentQueue: default-parent-queue, resources: *unlimited}

nvsentinel:
  defaults:
    metadata-collector: {runtimeClassName: nvidia}
    global:
      tolerations: &every-taint [{operator: Exists}]
      metadataCollector: {enabled: true}
      gpuHealthMonitor: {enabled: true}
      syslogHealthMonitor: {enabled: true}
  workloads:
    - name: labeler
      labels: {helm.sh/chart: labeler-0.1.0, app.kubernetes.io/name: labeler}
      image: ghcr.io/nvidia/nvsentinel/labeler:${version}
    - name: platform-connectors
      kind: DaemonSet
      tolerations: global.tolerations
      labels: {helm.sh/chart: "nvsentinel-${version}", app.kubernetes.io/name: nvsentinel}
      image: ghcr.io/nvidia/nvsentinel/platform-connectors:${version}
    - name: metadata-collector
      kind: DaemonSet
      tolerations: global.tolerations
      when: global.metadataCollector.enabled
      runtimeClass: ${metadata-collector.runtimeClassName}
      labels: {helm.sh/chart: metadata-collector-0.1.0, app.kubernetes.io/name: metadata-collector}
      nodes: {nvidia.com/gpu.present: "true", nvsentinel.dgxc.nvidia.com/driver.installed: "true"}
      image: ghcr.io/nvidia/nvsentinel/metadata-collector:${version}
    - &gpu-monitor
      name: gpu-health-monitor-dcgm-4.x
      kind: DaemonSet
      tolerations: global.tolerations
      when: global.gpuHealthMonitor.enabled
      labels: {helm.sh/chart: gpu-health-monitor-0.1.0, app.kubernetes.io/name: gpu-health-monitor}
      nodes: {nvsentinel.dgxc.nvidia.com/dcgm.version: 4.x}
      image: ghcr.io/nvidia/nvsentinel/gpu-health-monitor:${version}-dcgm-4.x
    - <<: *gpu-monitor
      name: gpu-health-monitor-dcgm-3.x
      nodes: {nvsentinel.dgxc.nvidia.com/dcgm.version: 3.x}
      image: ghcr.io/nvidia/nvsentinel/gpu-health-monitor:${version}-dcgm-3.x
    - &syslog-monitor
      name: syslog-health-monitor-regular
      kind: DaemonSet
      tolerations: global.tolerations
      when: global.syslogHealthMonitor.enabled
      labels: {helm.sh/chart: syslog-health-monitor-0.1.0, app.kubernetes.io/name: syslog-health-monitor}
      nodes: {nvsentinel.dgxc.nvidia.com/driver.installed: "true", nvsentinel.dgxc.nvidia.com/kata.enabled: "false"}
      image: ghcr.io/nvidia/nvsentinel/syslog-health-monitor:${version}
    - <<: *syslog-monitor
      name: syslog-health-monitor-kata
      nodes: {nvsentinel.dgxc.nvidia.com/driver.installed: "true", nvsentinel.dgxc.nvidia.com/kata.enabled: "true"}

# NVIDIA/nodewright: CollectNodeStatus in operator/internal/controller/cluster_state_v2.go.
# No package runs here, so none fails.
nodewright-operator:
  operator: nodewright-operator-skyhook-operator-controller-manager
  statuses:
    skyhook.nvidia.com/v1alpha1/skyhooks: {status: complete}
  crds:
    - skyhook.nvidia.com/v1alpha1 DeploymentPolicy deploymentpolicies Cluster
    - skyhook.nvidia.com/v1alpha1 Skyhook skyhooks Cluster
  workloads:
    - name: nodewright-operator-skyhook-operator-controller-manager
      labels:
        helm.sh/chart: skyhook-operator-${version}
        control-plane: controller-manager
        app.kubernetes.io/name: skyhook-operator
        app.kubernetes.io/component: manager
        app.kubernetes.io/part-of: skyhook-operator
      image: nvcr.io/nvidia/skyhook/operator:v0.15.0@sha256:09e4f71cca8757818515f9e7dd4b8f47d30c642dc3a7efe1329d5c19efea76b9

kubeflow-trainer:
  crds:
    - jobset.x-k8s.io/v1alpha2 JobSet jobsets Namespaced
    - trainer.kubeflow.org/v1alpha1 ClusterTrainingRuntime clustertrainingruntimes Cluster
    - trainer.kubeflow.org/v1alpha1 TrainingRuntime trainingruntimes Namespaced
    - trainer.kubeflow.org/v1alpha1 TrainJob trainjobs Namespaced
  workloads:
    - name: kubeflow-trainer-controller-manager
      labels: {app.kubernetes.io/name: kubeflow-trainer, app.kubernetes.io/component: manager, app.kubernetes.io/part-of: kubeflow}
      image: ghcr.io/kubeflow/trainer/trainer-controller-manager:v${version}
    - name: jobset-controller
      labels: {helm.sh/chart: jobset-0.11.0, app.kubernetes.io/name: jobset, app.kubernetes.io/component: controller}
      image: registry.k8s.io/jobset/jobset:v0.11.0

kuberay-operator:
  crds:
    - ray.io/v1 RayCluster rayclusters Namespaced
    - ray.io/v1 RayCronJob raycronjobs Namespaced
    - ray.io/v1 RayJob rayjobs Namespaced
    - ray.io/v1 RayService rayservices Namespaced
  workloads:
    - name: kuberay-operator
      labels: {helm.sh/chart: "kuberay-operator-${version}", app.kubernetes.io/name: kuberay-operator}
      image: quay.io/kuberay/operator:v${version}
      args: ["--batch-scheduler=${batchScheduler.name}"]

# Volcano: newDefaultAndRootQueue in pkg/scheduler/cache/cache.go.
volcano:
  operator: volcano-scheduler
  crds:
    - batch.volcano.sh/v1alpha1 Job jobs Namespaced
    - bus.volcano.sh/v1alpha1 Command commands Namespaced
    - scheduling.volcano.sh/v1beta1 PodGroup podgroups Namespaced
    - scheduling.volcano.sh/v1beta1 Queue queues Cluster
  workloads:
    - name: volcano-admission
      labels: {app: volcano-admission}
      image: docker.io/volcanosh/vc-webhook-manager:v${version}
      priority: system-cluster-critical
    - name: volcano-controllers
      labels: {app: volcano-controller}
      image: docker.io/volcanosh/vc-controller-manager:v${version}
      priority: system-cluster-critical
    - name: volcano-scheduler
      labels: {app: volcano-scheduler}
      image: docker.io/volcanosh/vc-scheduler:v${version}
      priority: system-cluster-critical
  objects:
    - {apiVersion: scheduling.volcano.sh/v1beta1, kind: Queue, metadata: {name: default}, spec: {weight: 1}, status: {state: Open}, operand: true}

grove:
  crds:
    - grove.io/v1alpha1 ClusterTopologyBinding clustertopologybindings Cluster
    - grove.io/v1alpha1 PodClique podcliques Namespaced
    - grove.io/v1alpha1 PodCliqueScalingGroup podcliquescalinggroups Namespaced
    - grove.io/v1alpha1 PodCliqueSet podcliquesets Namespaced
    - scheduler.grove.io/v1alpha1 PodGang podgangs Namespaced
  workloads:
    - name: grove-operator
      labels:
        chart: grove-charts-${version}
        app.kubernetes.io/name: grove-operator
        app.kubernetes.io/component: operator-deployment
        app.kubernetes.io/part-of: grove
      image: ghcr.io/ai-dynamo/grove/grove-operator:${version}

# No rendered chart of the rest was at hand. Their labels are Helm's usual ones,
# so they let a recipe be tried, but confirm no health rule.

# No recipe installs it: it comes with a pool whose profile has an external advertiser.
cloud-device-plugin:
  defaults: {tolerations: *every-taint}
  workloads:
    - name: nvidia-gpu-device-plugin
      kind: DaemonSet
      labels: {k8s-app: nvidia-gpu-device-plugin}
      image: cloud.example/nvidia-gpu-device-plugin:1
      tolerations: tolerations
      nodes: {node.kubernetes.io/instance-type: simulated-gpu}

aws-ebs-csi-driver:
  defaults: {node: {tolerations: *every-taint}}
  labels: {helm.sh/chart: "aws-ebs-csi-driver-${version}", app.kubernetes.io/name: aws-ebs-csi-driver}
  image: public.ecr.aws/ebs-csi-driver/aws-ebs-csi-driver:v1.59.0
  workloads: [{name: ebs-csi-controller}, {name: ebs-csi-node, kind: DaemonSet, tolerations: node.tolerations}]

aws-efa:
  labels: {helm.sh/chart: "aws-efa-k8s-device-plugin-${version}", app.kubernetes.io/name: aws-efa-k8s-device-plugin}
  image: 602401143452.dkr.ecr.us-west-2.amazonaws.com/eks/aws-efa-k8s-device-plugin:v0.5.18
  workloads: [{name: aws-efa-k8s-device-plugin, kind: DaemonSet, tolerations: tolerations, nodes: {nvidia.com/gpu.present: "true"}}]

network-operator:
  labels: {helm.sh/chart: "network-operator-${version}", app.kubernetes.io/name: network-operator}
  crds: [mellanox.com/v1alpha1 NicClusterPolicy nicclusterpolicies Cluster]
  workloads: [{name: network-operator, image: "nvcr.io/nvidia/cloud-native/network-operator:v${version}"}]

agentgateway-crds:
  crds:
    - agentgateway.dev/v1alpha1 AgentgatewayBackend agentgatewaybackends Namespaced
    - agentgateway.dev/v1alpha1 AgentgatewayParameters agentgatewayparameters Namespaced
    - agentgateway.dev/v1alpha1 AgentgatewayPolicy agentgatewaypolicies Namespaced

gateway-api-crds:
  crds:
    - gateway.networking.k8s.io/v1 Gateway gateways Namespaced
    - gateway.networking.k8s.io/v1 GatewayClass gatewayclasses Cluster
    - gateway.networking.k8s.io/v1 HTTPRoute httproutes Namespaced

inference-extension-crds:
  crds:
    - inference.networking.k8s.io/v1 InferencePool inferencepools Namespaced

# kgateway: pkg/kgateway/controller/gatewayclass.go. Every Gateway is taken to be
# programmed, and gets no proxy.
agentgateway:
  operator: agentgateway
  labels: {helm.sh/chart: "agentgateway-${version}", app.kubernetes.io/name: agentgateway}
  workloads: [{name: agentgateway, image: "cr.agentgateway.dev/controller:${version}"}]
  objects:
    - apiVersion: gateway.networking.k8s.io/v1
      kind: GatewayClass
      metadata: {name: agentgateway}
      spec: {controllerName: agentgateway.dev/agentgateway}
      operand: true
  statuses:
    gateway.networking.k8s.io/v1/gatewayclasses:
      conditions:
        - &accepted {type: Accepted, status: "True", reason: Accepted, message: "", lastTransitionTime: "2026-01-01T00:00:00Z"}
    gateway.networking.k8s.io/v1/gateways:
      conditions: [*accepted, {<<: *accepted, type: Programmed, reason: Programmed}]

dynamo-platform:
  crds:
    - nvidia.com/v1alpha1 DynamoComponentDeployment dynamocomponentdeployments Namespaced
    - nvidia.com/v1alpha1 DynamoGraphDeployment dynamographdeployments Namespaced
  workloads:
    - name: dynamo-platform-dynamo-operator-controller-manager
      labels: {app.kubernetes.io/part-of: dynamo-operator, app.kubernetes.io/component: manager}
      image: nvcr.io/nvidia/ai-dynamo/kubernetes-operator:${version}
