apiVersion: aicr.run/v1beta1
kind: ComponentRegistry
components:
  - name: gpu-operator
    helm:
      defaultRepository: https://helm.ngc.nvidia.com/nvidia
      defaultChart: nvidia/gpu-operator
      defaultVersion: v26.3.2
      defaultNamespace: gpu-operator
    health:
      workloads:
        - {name: gpu-operator, kind: Deployment, labels: {app.kubernetes.io/component: gpu-operator}, image: gpu-operator}
        - {name: nvidia-mig-manager, kind: DaemonSet, labels: {app: nvidia-mig-manager}, unlessFalse: migManager.enabled, allowZero: true}
        - {name: nvidia-dcgm, kind: DaemonSet, labels: {app: nvidia-dcgm}, optional: true}
      crds: [nvidiadrivers.nvidia.com, clusterpolicies.nvidia.com]
      resources:
        - {type: clusterpolicies.nvidia.com, name: cluster-policy, fields: {status.state: ready}}
  - name: extras
    kustomize: {defaultSource: "https://git.example/extras", defaultPath: deploy, defaultTag: v1.0.0}
