apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: aicr-read-only
rules:
- apiGroups:
  - ""
  resources:
  - namespaces
  - nodes
  - persistentvolumeclaims
  - pods
  - resourcequotas
  verbs:
  - list
- apiGroups:
  - apps
  resources:
  - daemonsets
  - deployments
  - statefulsets
  verbs:
  - list
- apiGroups:
  - gateway.networking.k8s.io
  resources:
  - gatewayclasses
  - gateways
  verbs:
  - list
- apiGroups:
  - grove.io
  resources:
  - clustertopologybindings
  verbs:
  - list
- apiGroups:
  - kai.scheduler
  resources:
  - topologies
  verbs:
  - list
- apiGroups:
  - nvidia.com
  resources:
  - clusterpolicies
  verbs:
  - list
- apiGroups:
  - resource.k8s.io
  resources:
  - resourceclaims
  - resourceslices
  verbs:
  - list
- apiGroups:
  - resource.nvidia.com
  resources:
  - computedomains
  verbs:
  - list
- apiGroups:
  - scheduling.k8s.io
  resources:
  - priorityclasses
  verbs:
  - list
- apiGroups:
  - scheduling.run.ai
  resources:
  - queues
  verbs:
  - list
- apiGroups:
  - scheduling.volcano.sh
  resources:
  - podgroups
  - queues
  verbs:
  - list
- apiGroups:
  - skyhook.nvidia.com
  resources:
  - skyhooks
  verbs:
  - list
- apiGroups:
  - storage.k8s.io
  resources:
  - storageclasses
  verbs:
  - list
