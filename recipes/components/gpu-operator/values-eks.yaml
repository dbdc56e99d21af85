# The device plugin would give each GPU pod every RDMA device of the node, and
# those are the EFA plugin's to hand out.
devicePlugin:
  env:
    - name: MOFED_ENABLED
      value: "false"
