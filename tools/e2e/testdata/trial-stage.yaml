# What the generated workloads of trial_test.go meet. The test makes the namespaces and the operators' Deployments.
{apiVersion: v1, kind: ResourceQuota, metadata: {name: team, namespace: quota}, spec: {hard: {requests.nvidia.com/gpu: 12, limits.cpu: 40}}}
---
{apiVersion: v1, kind: LimitRange, metadata: {name: sizes, namespace: limited}, spec: {limits: [{type: Container, max: {cpu: 64}, default: {cpu: 60}, min: {memory: 128Mi}}]}}
---
{apiVersion: node.k8s.io/v1, kind: RuntimeClass, metadata: {name: sandbox}, handler: sandbox, overhead: {podFixed: {cpu: 250m}}, scheduling: {nodeSelector: {pool: a}}}
---
{apiVersion: scheduling.k8s.io/v1, kind: PriorityClass, metadata: {name: modest}, value: 10, preemptionPolicy: Never}
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicy
metadata: {name: folders}
spec:
  matchConstraints: {resourceRules: [{apiGroups: [""], apiVersions: [v1], operations: [CREATE], resources: [pods]}]}
  validations: [{expression: "object.spec.containers.all(c, !has(c.workingDir))"}]
---
{apiVersion: admissionregistration.k8s.io/v1, kind: ValidatingAdmissionPolicyBinding, metadata: {name: folders}, spec: {policyName: folders, validationActions: [Deny]}}
---
apiVersion: scheduling.run.ai/v2
kind: Queue
metadata: {name: small}
spec:
  parentQueue: default-parent-queue
  resources: {gpu: {quota: 8, limit: 12, overQuotaWeight: 1}, cpu: {quota: -1, limit: -1, overQuotaWeight: 1}, memory: {quota: -1, limit: -1, overQuotaWeight: 1}}
---
apiVersion: v1
kind: List
items:
  - {apiVersion: kueue.x-k8s.io/v1beta2, kind: ResourceFlavor, metadata: {name: any}}
  - {apiVersion: kueue.x-k8s.io/v1beta2, kind: ResourceFlavor, metadata: {name: a}, spec: {nodeLabels: {pool: a}}}
  - {apiVersion: kueue.x-k8s.io/v1beta2, kind: ResourceFlavor, metadata: {name: b}, spec: {nodeLabels: {pool: b}}}
  - apiVersion: kueue.x-k8s.io/v1beta2
    kind: ClusterQueue
    metadata: {name: borrower}
    spec:
      namespaceSelector: {}
      cohortName: shared
      resourceGroups:
        - coveredResources: &all [cpu, memory, nvidia.com/gpu]
          flavors: [{name: any, resources: [&cpu {name: cpu, nominalQuota: 300}, &memory {name: memory, nominalQuota: 1Ti}, {name: nvidia.com/gpu, nominalQuota: 8, borrowingLimit: 12}]}]
  - apiVersion: kueue.x-k8s.io/v1beta2
    kind: ClusterQueue
    metadata: {name: lender}
    spec:
      namespaceSelector: {}
      cohortName: shared
      resourceGroups: [{coveredResources: *all, flavors: [{name: any, resources: [*cpu, *memory, {name: nvidia.com/gpu, nominalQuota: 16}]}]}]
  - apiVersion: kueue.x-k8s.io/v1beta2
    kind: ClusterQueue
    metadata: {name: alone}
    spec:
      namespaceSelector: {}
      resourceGroups: [{coveredResources: [cpu, nvidia.com/gpu], flavors: [{name: any, resources: [*cpu, {name: nvidia.com/gpu, nominalQuota: 16}]}]}]
  - apiVersion: kueue.x-k8s.io/v1beta2
    kind: ClusterQueue
    metadata: {name: pools}
    spec:
      namespaceSelector: {}
      resourceGroups:
        - coveredResources: *all
          flavors:
            - {name: a, resources: [*cpu, *memory, {name: nvidia.com/gpu, nominalQuota: 8}]}
            - {name: b, resources: [*cpu, *memory, {name: nvidia.com/gpu, nominalQuota: 24}]}
  - {apiVersion: kueue.x-k8s.io/v1beta2, kind: LocalQueue, metadata: {name: borrower, namespace: kueue}, spec: {clusterQueue: borrower}}
  - {apiVersion: kueue.x-k8s.io/v1beta2, kind: LocalQueue, metadata: {name: alone, namespace: kueue}, spec: {clusterQueue: alone}}
  - {apiVersion: kueue.x-k8s.io/v1beta2, kind: LocalQueue, metadata: {name: pools, namespace: kueue}, spec: {clusterQueue: pools}}
  - {apiVersion: kueue.x-k8s.io/v1beta2, kind: LocalQueue, metadata: {name: stopped, namespace: kueue}, spec: {clusterQueue: alone, stopPolicy: Hold}}
  - {apiVersion: kueue.x-k8s.io/v1beta2, kind: LocalQueue, metadata: {name: lender, namespace: others}, spec: {clusterQueue: lender}}
