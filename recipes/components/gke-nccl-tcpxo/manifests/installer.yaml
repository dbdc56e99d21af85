# Readies each A3 Mega node for GPUDirect-TCPXO, and installs its NCCL plugin.
apiVersion: apps/v1
kind: DaemonSet
metadata:
  name: nccl-tcpxo-installer
  namespace: {{ .Release.Namespace }}
  labels: {k8s-app: nccl-tcpxo-installer}
spec:
  selector:
    matchLabels: {k8s-app: nccl-tcpxo-installer}
  template:
    metadata:
      labels: {k8s-app: nccl-tcpxo-installer}
    spec:
      nodeSelector:
        cloud.google.com/gke-accelerator: nvidia-h100-mega-80gb
      tolerations:
        - operator: Exists
      priorityClassName: system-node-critical
      hostNetwork: true
      hostPID: true
      initContainers:
        - name: prepare-host
          image: ubuntu:24.04
          securityContext: {privileged: true}
          command: [nsenter, --all, --target, "1", --, sh, -ec]
          args:
            - |
              # The GPU NICs connect to each other on ports that COS closes.
              iptables -C INPUT -p tcp -j ACCEPT || iptables -I INPUT -p tcp -j ACCEPT
              modprobe import-helper
              for address in $(lspci -D -d 1ae0:0084 | cut -d' ' -f1); do
                aperture=/dev/aperture_devices/$address
                mkdir -p "$aperture"
                mountpoint -q "$aperture" || mount --bind "/sys/bus/pci/devices/$address/" "$aperture"
                chmod -R a+r "$aperture"
                chmod a+rw "$aperture"/resource*
              done
        - name: install-plugin
          image: us-docker.pkg.dev/gce-ai-infra/gpudirect-tcpxo/nccl-plugin-gpudirecttcpx-dev:v1.0.15
          securityContext: {privileged: true}
          command: [sh, -ec]
          args:
            - |
              bash /scripts/container_entry.sh install --install-nccl
              mkdir -p /host-nvidia/lib64
              cp -r /var/lib/tcpxo/lib64/. /host-nvidia/lib64
          volumeMounts:
            - {name: var-lib, mountPath: /var/lib}
            - {name: nvidia, mountPath: /host-nvidia}
      containers:
        - name: pause
          image: gke.gcr.io/pause:3.8
      volumes:
        - {name: var-lib, hostPath: {path: /var/lib}}
        - {name: nvidia, hostPath: {path: /home/kubernetes/bin/nvidia, type: DirectoryOrCreate}}
