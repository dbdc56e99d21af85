# GKE admits critical pods outside kube-system only where a quota covers them.
apiVersion: v1
kind: ResourceQuota
metadata:
  name: critical-pods
  namespace: {{ .Release.Namespace }}
spec:
  hard:
    pods: "100000"
  scopeSelector:
    matchExpressions:
      - scopeName: PriorityClass
        operator: In
        values: [system-node-critical, system-cluster-critical]
