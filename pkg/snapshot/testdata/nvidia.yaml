# Written for these tests, in the format of NVIDIA/aicr's snapshots.
kind: Snapshot
apiVersion: aicr.nvidia.com/v1alpha1
metadata:
  timestamp: "2026-06-01T08:30:00Z"
  source-node: hushcorp-gpu-0
measurements:
  - type: K8s
    subtypes:
      - subtype: server
        data: {version: v1.33.5, platform: linux/amd64}
      - subtype: node
        data:
          source-node: hushcorp-gpu-0
          provider-id: ocid1.instance.oc1.phx.hushcorp
          kubelet-version: v1.33.1
  - type: OS
    subtypes:
      - subtype: release
        data: {ID: ubuntu, VERSION_ID: 24.10}
      - subtype: sysctl
        data: {/proc/sys/kernel/osrelease: 6.8.0-1028-oracle, /proc/sys/kernel/hostname: hushcorp-gpu-0}
  - type: SystemD
    subtypes:
      - subtype: containerd.service
        data: {ActiveState: active}
  - type: NodeTopology
    subtypes:
      - subtype: summary
        data: {node-count: 9}
      - subtype: label
        data:
          nvidia.com/gpu.product: NVIDIA-A100-SXM4-80GB|hushcorp-gpu-0,hushcorp-gpu-1 (+4 more)
          topology.kubernetes.io/region: us-phoenix-1|hushcorp-cpu-0 (+8 more)
