apiVersion: skyhook.nvidia.com/v1alpha1
kind: Skyhook
metadata:
  name: tuning
spec:
  nodeSelectors:
    matchExpressions:
      - key: cloud.google.com/gke-accelerator
        operator: Exists
  additionalTolerations:
    - key: nvidia.com/gpu
      operator: Exists
  interruptionBudget:
    count: 1
  packages:
    nvidia-tuning-gke:
      image: ghcr.io/nvidia/nodewright-packages/nvidia-tuning-gke
      version: 0.1.2
      # COS forgets the settings when it boots, so a reboot here would never end.
      interrupt:
        type: restartAllServices
      configMap:
        accelerator: {{ .Values.accelerator }}
        intent: {{ .Values.intent }}
