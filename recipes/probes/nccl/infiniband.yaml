# All-reduce over InfiniBand, through the network operator's shared device plugin.
apiVersion: aicr-toolkit/v1
kind: NCCLTemplate
# The baseline level forbids IPC_LOCK, which RDMA needs to pin memory.
podSecurity: privileged
# One share brings every adapter. The names are this catalog's, NVIDIA/aicr's and Azure's.
oneOf: [rdma/infiniband, rdma/hca_shared_devices_a, rdma/shared_ib]
pod:
  spec:
    containers:
      - name: nccl
        image: public.ecr.aws/hpc-cloud/nccl-tests:cuda12.8.1-efa1.43.2-ofiv1.16.3-ncclv2.27.7-1-testsv2.16.9
        command: [sh, /aicr/launch.sh]
        env:
          - {name: ALL_REDUCE_PERF, value: /opt/nccl-tests/build/all_reduce_perf}
          - {name: LARGEST_SIZE, value: 16G}
          # The image's plugin is for EFA.
          - {name: NCCL_NET_PLUGIN, value: none}
          # Fail, where NCCL would fall back on sockets.
          - {name: NCCL_NET, value: IB}
          - {name: NCCL_IB_PCI_RELAXED_ORDERING, value: "1"}
          - {name: NCCL_SOCKET_IFNAME, value: eth0}
        securityContext: {capabilities: {add: [IPC_LOCK]}}
        readinessProbe: {tcpSocket: {port: 2222}, periodSeconds: 1}
        volumeMounts: [{name: shm, mountPath: /dev/shm}]
    volumes: [{name: shm, emptyDir: {medium: Memory}}]
