apiVersion: aicr.run/v1beta1
kind: RecipeMixin
metadata:
  name: site-rules
spec:
  rules:
    # A node that someone left partitioned takes no whole-GPU job.
    - name: example.com/mig-off
      for: {type: gpu-nodes}
      variables:
        mig: 'object.metadata.labels[?"nvidia.com/mig.config"].orValue("all-disabled")'
      expression: 'variables.mig == "all-disabled"'
      remedy: Set the label nvidia.com/mig.config to all-disabled.

    # A node that came back from repair with a DIMM short.
    - name: example.com/whole-memory
      for: {type: gpu-nodes}
      variables:
        gib: 'int(quantity(object.status.capacity.memory) / quantity("1Gi"))'
      expression: 'variables.gib >= 1900'
      remedy: See dmidecode on the node.

    # Without the taint, pods that need no GPU fill the GPU nodes.
    - name: example.com/gpu-nodes-tainted
      for: {type: gpu-nodes}
      variables:
        tainted: 'object.spec.?taints.orValue([]).exists(t, t.key == "nvidia.com/gpu")'
      expression: variables.tainted
      severity: warning
      remedy: Give the pool the taint nvidia.com/gpu:NoSchedule.

    # This variable hands a container every GPU of its node, past the scheduler.
    - name: example.com/no-gpu-by-environment
      for: {type: deployments.apps}
      variables:
        takesAll: >-
          object.metadata.namespace != "gpu-operator" &&
          object.spec.template.spec.containers.exists(c, c.?env.orValue([]).exists(e,
            e.name == "NVIDIA_VISIBLE_DEVICES" && e.?value.orValue("") == "all"))
      expression: '!variables.takesAll'
      remedy: Ask for nvidia.com/gpu, and remove the variable.

    # A driver upgrade must not take more than one node at a time.
    - name: example.com/one-upgrade-at-a-time
      for: {type: clusterpolicies.nvidia.com}
      variables:
        parallel: 'object.spec.driver.?upgradePolicy.?maxParallelUpgrades.orValue(1)'
      expression: 'variables.parallel == 1'
      remedy: Set driver.upgradePolicy.maxParallelUpgrades to 1; 0 means all at once.
