# The device plugin offers the GPUs, and this driver only compute domains. On a
# node that also has DRA GPUs, KAI Scheduler places no pod that asks for nvidia.com/gpu.
resources:
  gpus:
    enabled: false
# Where the GPU operator's driver container puts the driver.
nvidiaDriverRoot: /run/nvidia/driver
