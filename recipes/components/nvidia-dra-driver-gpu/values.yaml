# The chart asks for this before it offers GPUs beside the device plugin.
gpuResourcesEnabledOverride: true
# Where the GPU operator's driver container puts the driver.
nvidiaDriverRoot: /run/nvidia/driver
