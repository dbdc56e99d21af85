# Every recipe starts from this overlay.
apiVersion: aicr.run/v1beta1
kind: RecipeMetadata
metadata:
  name: base
spec:
  constraints:
    # The DRA driver's chart needs resource.k8s.io, which is off by default before 1.34.
    - name: K8s.server.version
      value: ">= 1.34"
  componentRefs:
    - name: nfd
      valuesFile: components/nfd/values.yaml
    - name: cert-manager
      valuesFile: components/cert-manager/values.yaml
    - name: nodewright-operator
    - name: prometheus-operator-crds
    - name: kube-prometheus-stack
      valuesFile: components/kube-prometheus-stack/values.yaml
      dependencyRefs: [prometheus-operator-crds]
    - name: k8s-ephemeral-storage-metrics
      dependencyRefs: [kube-prometheus-stack, prometheus-operator-crds]
    - name: gpu-operator
      valuesFile: components/gpu-operator/values.yaml
      manifestFiles:
        - components/gpu-operator/manifests/dcgm-exporter.yaml
      dependencyRefs: [nfd, cert-manager, kube-prometheus-stack]
    - name: nvidia-dra-driver-gpu
      valuesFile: components/nvidia-dra-driver-gpu/values.yaml
      dependencyRefs: [gpu-operator]
    - name: kai-scheduler
      dependencyRefs: [gpu-operator]
    - name: nvsentinel
      dependencyRefs: [cert-manager, gpu-operator, prometheus-operator-crds]
  validation:
    deployment:
      checks:
        - component-versions
        - operator-config
