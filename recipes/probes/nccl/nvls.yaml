# All-reduce over multi-node NVLink, within one clique.
apiVersion: aicr-toolkit/v1
kind: NCCLTemplate
# The baseline level forbids IPC_LOCK, which NCCL needs to pin memory.
podSecurity: privileged
computeDomain: true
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
        securityContext: {capabilities: {add: [IPC_LOCK]}}
        readinessProbe: {tcpSocket: {port: 2222}, periodSeconds: 1}
        volumeMounts: [{name: shm, mountPath: /dev/shm}]
    volumes: [{name: shm, emptyDir: {medium: Memory}}]
