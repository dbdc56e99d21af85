# It has nothing to connect to where the GPU operator runs no DCGM host engine.
global:
  gpuHealthMonitor:
    enabled: false
