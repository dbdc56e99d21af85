# On GB200, GPUDirect RDMA over EFA needs the driver's PCI topology check off.
apiVersion: v1
kind: ConfigMap
metadata:
  name: {{ .Values.driver.kernelModuleConfig.name }}
  namespace: {{ .Release.Namespace }}
data:
  nvidia.conf: |
    NVreg_GrdmaPciTopoCheckOverride=1
