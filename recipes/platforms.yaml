# How a cluster's service, GPUs, operating system and node faults are told.
# docs/platforms.md describes the fields. In each list the first that fits wins.
apiVersion: aicr-toolkit/v1
kind: Platforms

services:
  # Distributions come first, since they also run on the clouds' machines.
  - name: openshift
    aliases: [ocp]
    signs: [{label: node.openshift.io/os_id}]
  - name: rke2
    signs: [{kubelet: "*+rke2r*"}]
  - name: k3s
    signs: [{kubelet: "*+k3s*"}]
  - name: k0s
    signs: [{kubelet: "*+k0s*"}]
  - name: microk8s
    signs: [{label: microk8s.io/cluster}]
  - name: kind
    signs: [{provider: kind}]
  - name: eks-anywhere # it has the versions of EKS
    signs:
      - {kubelet: "*-eks-*", provider: tinkerbell}
      - {kubelet: "*-eks-*", provider: vsphere}
      - {kubelet: "*-eks-*", provider: nutanix}

  - name: eks
    managed: true
    signs:
      - {server: "*-eks*"}
      - {kubelet: "*-eks-*"}
      - {label: eks.amazonaws.com/nodegroup}
      - {label: eks.amazonaws.com/compute-type}
      - {label: alpha.eksctl.io/cluster-name}
  - name: gke
    managed: true
    signs:
      - {label: cloud.google.com/gke-nodepool}
      - {server: "*-gke*", provider: gce} # Google Distributed Cloud has such versions too
      - {kubelet: "*-gke*", provider: gce}
  - name: aks
    managed: true
    signs: [{label: kubernetes.azure.com/cluster}, {server: "*-aks*"}]
  - name: oke
    managed: true
    signs:
      - {label: oke.oraclecloud.com/node.info.private_subnet}
      - {label: oke.oraclecloud.com/pool.name}
      - {label: oci.oraclecloud.com/node.info.managed}
  - name: lke
    managed: true
    signs: [{label: lke.linode.com/pool-id}]
  - name: doks
    managed: true
    signs: [{label: doks.digitalocean.com/node-pool}]
  - name: cks
    managed: true
    signs: [{label: node.coreweave.cloud/class}]
  - name: mk8s
    managed: true
    signs: [{label: nebius.com/node-group-id}]

  - name: talos
    signs: [{osImage: "Talos*"}]
  # What provisioned the machines counts only where no distribution shows.
  - name: nvke
    signs: [{provider: nico}, {provider: vxnip}]
  - name: bcm
    signs: [{label: brightcomputing.com/node-category}]
  - name: metal3
    signs: [{provider: metal3}, {label: metal3.io/uuid}]
  # A cloud's machines, with no sign of its managed service. Any other provider keeps its name.
  - name: generic
    signs:
      - {provider: aws}
      - {provider: gce}
      - {provider: azure}
      - {provider: oci}
      - {provider: ocid1}
      - {provider: linode}
      - {provider: digitalocean}
      - {provider: nebius}
      - {provider: kwok}

accelerators:
  - {name: gb300}
  - {name: gb200}
  - {name: gb10}
  - {name: vr200}
  - {name: gh200}
  - {name: b300}
  - {name: b200}
  - {name: b100}
  - {name: h200}
  - {name: h100, products: [h100, h100l, h100xm]} # the others are its names as a vGPU
  - {name: h800}
  - {name: h20}
  - {name: a100, products: [a100, a100d, a100x, a100dx]}
  - {name: a800}
  - {name: a40}
  - {name: a30}
  - {name: a16}
  - {name: a10g}
  - {name: a10}
  - {name: a2}
  - {name: l40s}
  - {name: l40}
  - {name: l20}
  - {name: l4}
  - {name: rtx-pro-6000}
  - {name: t4g}
  - {name: t4}
  - {name: v100, products: [v100, v100s]}
  - {name: p100}
  - {name: p40}
  - {name: p4}

systems:
  - {name: ubuntu, osImage: "Ubuntu*", version: minor}
  - {name: cos, osImage: "Container-Optimized OS*"}
  - {name: amazonlinux, ids: [amzn, amazon, al2, al2023], osImage: "Amazon Linux*", version: major}
  - {name: rhcos, ids: [], osImage: "Red Hat Enterprise Linux CoreOS*"} # its ID changes between OpenShift releases
  - {name: rhel, ids: [rhel, redhat, redhatenterpriselinux], osImage: "Red Hat Enterprise Linux*", version: minor}
  - {name: rocky, osImage: "Rocky Linux*", version: minor}
  - {name: almalinux, osImage: "AlmaLinux*", version: minor}
  - {name: ol, osImage: "Oracle Linux*", version: minor}
  - {name: debian, osImage: "Debian*", version: major}
  - {name: sles, osImage: "SUSE Linux Enterprise Server*"}
  - {name: azurelinux, osImage: "Microsoft Azure Linux*", version: minor}
  - {name: bottlerocket, osImage: "Bottlerocket*"}
  - {name: flatcar, osImage: "Flatcar*"}
  - {name: talos, osImage: "Talos*"}

faults:
  # The kubelet.
  - conditions: [MemoryPressure, DiskPressure, PIDPressure, NetworkUnavailable]
  # NVSentinel.
  - conditions: [
      GpuMemWatch, GpuThermalWatch, GpuPcieWatch, GpuPowerWatch, GpuInforomWatch, GpuSmWatch, GpuNvlinkWatch, GpuMcuWatch,
      GpuPmuWatch, GpuDriverWatch, GpuCpusetWatch, GpuAllWatch, GpuNvswitchFatalWatch, GpuNvswitchNonfatalWatch,
      GpuThermalMarginWatch, GpuDcgmFieldWatch, GpuXidError, GpuDcgmConnectivityFailure, SysLogsXIDError, SysLogsSXIDError,
      SysLogsGPUFallenOff, SysLogsNICDriverError, InfiniBandStateCheck, EthernetStateCheck, InfiniBandCharDeviceCheck,
      NVSwitchFatalError, NVSwitchDown]
  # node-problem-detector.
  - conditions: [
      KernelDeadlock, XfsShutdown, CperHardwareErrorFatal, ReadonlyFilesystem, CorruptDockerOverlay2, DiskBadBlock, NTPProblem,
      FrequentUnregisterNetDevice, FrequentKubeletRestart, FrequentDockerRestart, FrequentContainerdRestart, KubeletUnhealthy,
      ContainerRuntimeUnhealthy]
  # AKS.
  - conditions: [
      FilesystemCorruptionProblem, KubeletProblem, ContainerRuntimeProblem, GPUMissing, NVLinkStatusInactive, XIDErrors,
      IBLinkFlapping, GPUClockThrottling, UnhealthyNvidiaDevicePlugin]
  # GKE.
  - conditions: [XidCriticalError, GPUUnhealthy, ReadOnlyRootFileSystem]
  # OKE.
  - conditions: [
      GpuCount, GpuEcc, GpuRowRemap, GpuBus, GpuPcie, GpuFabricMgr, GpuXid, GpuImex, NvlinkSpeed, DcgmiHealth, RdmaLink,
      RdmaLinkFlapping, RdmaWpaAuth, RdmaVfRoutes, RdmaVfCounters, IpAddress, NodeHasPcieErrors]
  # Nebius.
  - conditions: [NebiusGPUError, NebiusContainerRuntimeError, NebiusBootDiskIOError]
  # The node monitoring agent of EKS.
  - conditions: [AcceleratedHardwareReady, ContainerRuntimeReady, KernelReady, NetworkingReady, StorageReady]
    status: "False"
  # What a site or a later agent adds.
  - conditions: ["Gpu*Watch", "SysLogs*", "Unhealthy*", "*Problem", "*Error", "*Errors", "*Unhealthy", "*Failure", "*Failed", "*Fault"]
  - conditions: ["*Healthy"]
    status: "False"

  - name: driver-upgrade-failed
    signs: [{label: nvidia.com/gpu-driver-upgrade-state=upgrade-failed}]
  - name: mig-change-failed
    signs: [{label: nvidia.com/mig.config.state=failed}, {label: "nvidia.com/gpu.product=*-MIG-INVALID"}]
  - name: reported-to-cloud
    signs:
      - {label: "sagemaker.amazonaws.com/node-health-status=UnschedulablePending*"}
      - {label: cloud.google.com/health-check-status=failure}
      - {label: cloud.google.com/health-check-status=fatal}
      - {label: cloud.google.com/fault-behavior}
