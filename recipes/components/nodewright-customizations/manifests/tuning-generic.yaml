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
        accelerator: generic
