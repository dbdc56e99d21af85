# "make docs" writes this with "aicr rbac --read-only --workloads=false".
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
  verbs:
  - list
  - watch
- apiGroups:
  - apps
  resources:
  - daemonsets
  - deployments
  - statefulsets
  verbs:
  - list
  - watch
- apiGroups:
  - gateway.networking.k8s.io
  resources:
  - gatewayclasses
  - gateways
  verbs:
  - list
  - watch
- apiGroups:
  - grove.io
  resources:
  - clustertopologybindings
  verbs:
  - list
  - watch
- apiGroups:
  - kai.scheduler
  resources:
  - topologies
  verbs:
  - list
  - watch
- apiGroups:
  - nvidia.com
  resources:
  - clusterpolicies
  - nvidiadrivers
  verbs:
  - list
  - watch
- apiGroups:
  - resource.k8s.io
  resources:
  - resourceslices
  verbs:
  - list
  - watch
- apiGroups:
  - skyhook.nvidia.com
  resources:
  - skyhooks
  verbs:
  - list
  - watch
- apiGroups:
  - storage.k8s.io
  resources:
  - storageclasses
  verbs:
  - list
  - watch
