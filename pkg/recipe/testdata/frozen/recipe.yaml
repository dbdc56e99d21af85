apiVersion: aicr-toolkit/v1
kind: RecipeResult
metadata:
  name: frozen
  appliedOverlays:
    - base
    - frozen
criteria:
  service: eks
  accelerator: h100
  os: ubuntu
  intent: training
  platform: kubeflow
  nodes: 2
constraints:
  - name: K8s.server.version
    value: '>= 1.32 < 1.36'
    remediation: Upgrade the cluster.
  - name: OS.release.VERSION_ID
    value: "24.10"
    severity: warning
componentRefs:
  - name: extras
    type: Kustomize
    source: https://git.example/extras
    namespace: extras
    tag: v1.0.0
    path: deploy
    expectedResources:
      - kind: Service
        name: extras
        namespace: extras
    patches:
      - patch.yaml
    cleanup: true
    manifests:
      - path: components/gpu-operator/settings.yaml
        text: |
          apiVersion: v1
          kind: ConfigMap
          metadata:
            name: settings
            namespace: {{ .Release.Namespace }}
    imagesFrom: unknown
  - name: gpu-operator
    type: Helm
    source: https://helm.ngc.nvidia.com/nvidia
    chart: gpu-operator
    version: v26.3.2
    namespace: gpu-operator
    dependencyRefs:
      - extras
    values:
      affinity:
        nodeAffinity: null
      driver:
        enabled: true
        version: "580.10"
      empty: {}
      numbers:
        - 1
        - 0.5
        - 1e+21
        - -3
      text:
        - <a & b>
        - "é\U0001F600"
        - "2026-01-02"
        - ""
    preManifests:
      - path: components/gpu-operator/settings.yaml
        text: |
          apiVersion: v1
          kind: ConfigMap
          metadata:
            name: settings
            namespace: {{ .Release.Namespace }}
    health:
      workloads:
        - name: gpu-operator
          kind: Deployment
          labels:
            app.kubernetes.io/component: gpu-operator
          image: gpu-operator
        - name: nvidia-mig-manager
          kind: DaemonSet
          labels:
            app: nvidia-mig-manager
          unlessFalse: migManager.enabled
          allowZero: true
        - name: nvidia-dcgm
          kind: DaemonSet
          labels:
            app: nvidia-dcgm
          optional: true
      crds:
        - nvidiadrivers.nvidia.com
        - clusterpolicies.nvidia.com
      resources:
        - type: clusterpolicies.nvidia.com
          name: cluster-policy
          fields:
            status.state: ready
    images:
      - ref: nvcr.io/nvidia/cloud-native/dcgm:4.5.2-1-ubuntu22.04
        use: disabled
      - ref: nvcr.io/nvidia/cloud-native/gdrdrv:v2.5.2
        use: disabled
        incomplete: true
      - ref: nvcr.io/nvidia/cloud-native/k8s-cc-manager:v0.4.0
        use: operand
      - ref: nvcr.io/nvidia/cloud-native/k8s-driver-manager:v0.11.0
        use: operand
      - ref: nvcr.io/nvidia/cloud-native/k8s-mig-manager:v0.14.2
        use: operand
      - ref: nvcr.io/nvidia/cloud-native/nvidia-fs:2.27.3
        use: disabled
        incomplete: true
      - ref: nvcr.io/nvidia/cloud-native/nvidia-sandbox-device-plugin:v0.0.3
        use: operand
      - ref: nvcr.io/nvidia/cloud-native/vgpu-device-manager:v0.4.2
        use: operand
      - ref: nvcr.io/nvidia/driver:580.10
        use: operand
        incomplete: true
      - ref: nvcr.io/nvidia/gpu-operator:v26.3.2
        use: pod
      - ref: nvcr.io/nvidia/k8s-device-plugin:v0.19.2
        use: operand
      - ref: nvcr.io/nvidia/k8s/container-toolkit:v1.19.1
        use: operand
      - ref: nvcr.io/nvidia/k8s/dcgm-exporter:4.5.3-4.8.2-distroless
        use: operand
      - ref: nvcr.io/nvidia/kubevirt-gpu-device-plugin:v1.5.0
        use: operand
    imagesFrom: unknown
deploymentOrder:
  - extras
  - gpu-operator
validation:
  readiness:
    constraints:
      - name: OS.release.ID
        value: ubuntu
  deployment:
    checks:
      - operator-health
      - gpu-operator-version
    constraints:
      - name: Deployment.gpu-operator.version
        value: '>= v25.10.0'
  conformance:
    checks:
      - platform-health
  performance:
    checks:
      - nccl-all-reduce-bw
    constraints:
      - name: nccl-all-reduce-bw
        value: '>= 300'
        unit: GB/s
    timeout: 30m
    infrastructure: extras
    nodeSelection:
      selector:
        pool: gpu
      maxNodes: 2
      excludeNodes:
        - spare
