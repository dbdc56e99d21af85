# GPUDirect RDMA, over the network operator's driver.
driver:
  rdma:
    enabled: true
# From containerd's own dump it would write a drop-in of a later version than
# the node's config, and containerd would not start again.
toolkit:
  env:
    - name: RUNTIME_CONFIG_SOURCE
      value: file
