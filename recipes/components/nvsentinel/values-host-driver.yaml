# It has nothing to connect to where the GPU operator runs no DCGM host engine.
global:
  gpuHealthMonitor:
    enabled: false
# The labeler otherwise waits for a driver's pod, and the monitors wait for its label.
labeler:
  assumeDriverInstalled: true
