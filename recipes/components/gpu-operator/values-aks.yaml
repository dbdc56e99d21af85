# GPUDirect RDMA, over the network operator's driver.
driver:
  rdma:
    enabled: true
