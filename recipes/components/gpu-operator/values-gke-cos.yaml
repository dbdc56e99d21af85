# GKE installs the driver, in the one place on COS that is writable and executable.
driver:
  enabled: false
hostPaths:
  driverInstallDir: /home/kubernetes/bin/nvidia
toolkit:
  installDir: /home/kubernetes/bin/nvidia
  # From containerd's own dump it would write a config that lacks GKE's CNI path.
  env:
    - name: RUNTIME_CONFIG_SOURCE
      value: file
