# Gives TCPXO's sidecar the GPU devices that a pod's annotation lists.
apiVersion: apps/v1
kind: DaemonSet
metadata:
  name: device-injector
  namespace: {{ .Release.Namespace }}
  labels: {k8s-app: device-injector}
spec:
  selector:
    matchLabels: {k8s-app: device-injector}
  template:
    metadata:
      labels: {k8s-app: device-injector}
    spec:
      nodeSelector:
        cloud.google.com/gke-accelerator: nvidia-h100-mega-80gb
      tolerations:
        - operator: Exists
      priorityClassName: system-node-critical
      hostNetwork: true
      hostPID: true
      containers:
        - name: device-injector
          image: gcr.io/gke-release/nri-device-injector:1.0.25-gke.6
          securityContext: {privileged: true}
          volumeMounts:
            - {name: dev, mountPath: /dev}
            - {name: nri, mountPath: /var/run/nri}
      volumes:
        - {name: dev, hostPath: {path: /dev}}
        - {name: nri, hostPath: {path: /var/run/nri}}
