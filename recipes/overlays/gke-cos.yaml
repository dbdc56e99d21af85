apiVersion: aicr.run/v1beta1
kind: RecipeMetadata
metadata:
  name: gke-cos
spec:
  base: base
  criteria:
    service: gke
    os: cos
  profile:
    name: gpuStack
    description: Whose device plugin offers the GPUs. On COS the driver is always Google's.
    default: cloud
    values:
      # A pool as GKE makes it.
      cloud:
        advertiser: external
        constraints:
          - name: NodeTopology.gpu-nodes.label
            value: "!gke-no-default-nvidia-gpu-device-plugin"
            remediation: GKE's device plugin does not run there. Make the pool without this label, or use gpuStack=operator.
        componentRefs:
          - name: gpu-operator
            overrides:
              devicePlugin: {enabled: false}
      operator:
        constraints:
          - name: NodeTopology.gpu-nodes.label
            value: gke-no-default-nvidia-gpu-device-plugin=true
            remediation: GKE's device plugin runs there too. Make the pool with this label, or use gpuStack=cloud.
        componentRefs:
          - name: gpu-operator
            overrides:
              devicePlugin: {enabled: true}
  componentRefs:
    - name: gpu-operator
      valuesFile: components/gpu-operator/values-gke-cos.yaml
      preManifestFiles:
        - components/gpu-operator/manifests/gke-resource-quota.yaml
    - name: nvsentinel
      overrides:
        labeler:
          assumeDriverInstalled: true # GKE's own driver install leaves no pod that it knows
    - name: kube-prometheus-stack
      valuesFile: components/kube-prometheus-stack/values-cloud.yaml
    - name: nvidia-dra-driver-gpu
      preManifestFiles:
        - components/gpu-operator/manifests/gke-resource-quota.yaml
      overrides:
        nvidiaDriverRoot: /home/kubernetes/bin/nvidia
        controller:
          affinity:
            nodeAffinity: null # a managed cluster shows no control-plane node
    - name: nodewright-operator
      # COS runs nothing from /var/lib, and resets /etc when it boots.
      overrides:
        controllerManager:
          manager:
            env:
              copyDirRoot: /etc/nodewright
              reapplyOnReboot: "true"
  validation:
    conformance:
      checks:
        - platform-health
        - gpu-operator-health
        - dra-support
        - accelerator-metrics
        - ai-service-metrics
