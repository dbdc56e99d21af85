apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicy
metadata:
  name: aicr-validate
spec:
  matchConditions:
  - expression: request.userInfo.username == 'system:serviceaccount:default:aicr'
    name: aicr
  matchConstraints:
    resourceRules:
    - apiGroups:
      - '*'
      apiVersions:
      - '*'
      operations:
      - CREATE
      - UPDATE
      - DELETE
      resources:
      - '*'
  validations:
  - expression: '(request.resource.resource == ''namespaces'' ? request.name : request.namespace).startsWith(''aicr-probe-'')'
    message: this account may write only in namespaces named aicr-probe-*
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicyBinding
metadata:
  name: aicr-validate
spec:
  policyName: aicr-validate
  validationActions:
  - Deny
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: aicr-validate
rules:
- apiGroups:
  - ""
  resources:
  - namespaces
  verbs:
  - create
  - delete
  - get
  - list
- apiGroups:
  - ""
  resources:
  - pods
  verbs:
  - create
  - deletecollection
  - list
- apiGroups:
  - ""
  resources:
  - services/proxy
  verbs:
  - create
  - get
- apiGroups:
  - ""
  resources:
  - services
  verbs:
  - create
  - list
- apiGroups:
  - ""
  resources:
  - secrets
  verbs:
  - create
- apiGroups:
  - ""
  resources:
  - pods/log
  verbs:
  - get
- apiGroups:
  - ""
  resourceNames:
  - cluster-autoscaler-status
  resources:
  - configmaps
  verbs:
  - get
- apiGroups:
  - ""
  resourceNames:
  - inference-gateway:80
  resources:
  - services/proxy
  verbs:
  - get
- apiGroups:
  - ""
  resourceNames:
  - nvidia-dcgm-exporter:9400
  resources:
  - services/proxy
  verbs:
  - get
- apiGroups:
  - ""
  resourceNames:
  - prometheus-operated:9090
  resources:
  - services/proxy
  verbs:
  - get
- apiGroups:
  - ""
  resources:
  - events
  - nodes
  - persistentvolumeclaims
  - resourcequotas
  verbs:
  - list
- apiGroups:
  - apps
  resources:
  - deployments
  verbs:
  - create
  - list
- apiGroups:
  - apps
  resources:
  - daemonsets
  - statefulsets
  verbs:
  - list
- apiGroups:
  - autoscaling
  resources:
  - horizontalpodautoscalers
  verbs:
  - create
  - patch
- apiGroups:
  - coordination.k8s.io
  resources:
  - leases
  verbs:
  - create
- apiGroups:
  - coordination.k8s.io
  resourceNames:
  - run
  resources:
  - leases
  verbs:
  - get
  - patch
- apiGroups:
  - external.metrics.k8s.io
  resources:
  - dcgm_gpu_power_usage
  verbs:
  - list
- apiGroups:
  - gateway.networking.k8s.io
  resources:
  - httproutes
  verbs:
  - create
  - get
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
  - karpenter.sh
  resources:
  - nodepools
  verbs:
  - list
- apiGroups:
  - nvidia.com
  resources:
  - dynamographdeployments
  verbs:
  - create
- apiGroups:
  - nvidia.com
  resources:
  - clusterpolicies
  verbs:
  - list
- apiGroups:
  - ray.io
  resources:
  - rayclusters
  verbs:
  - create
  - get
- apiGroups:
  - resource.k8s.io
  resources:
  - resourceclaims
  verbs:
  - get
  - list
- apiGroups:
  - resource.k8s.io
  resources:
  - resourceslices
  verbs:
  - list
- apiGroups:
  - resource.nvidia.com
  resources:
  - computedomains
  verbs:
  - create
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
  - podgroups
  verbs:
  - create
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
  verbs:
  - create
  - list
- apiGroups:
  - scheduling.volcano.sh
  resources:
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
- apiGroups:
  - trainer.kubeflow.org
  resources:
  - trainjobs
  verbs:
  - create
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRoleBinding
metadata:
  name: aicr-validate
roleRef:
  apiGroup: rbac.authorization.k8s.io
  kind: ClusterRole
  name: aicr-validate
subjects:
- kind: ServiceAccount
  name: aicr
  namespace: default
---
apiVersion: v1
kind: ServiceAccount
metadata:
  name: aicr
  namespace: default
