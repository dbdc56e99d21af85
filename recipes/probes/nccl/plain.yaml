# All-reduce over whatever network a pod gets. It asks for no RDMA device, so
# between nodes it measures sockets. For another fabric, start from infiniband.yaml.
apiVersion: aicr-toolkit/v1
kind: NCCLTemplate
# sshd runs as root.
podSecurity: baseline
pod:
  spec:
    containers:
      - name: nccl
        image: public.ecr.aws/hpc-cloud/nccl-tests:cuda12.8.1-efa1.43.2-ofiv1.16.3-ncclv2.27.7-1-testsv2.16.9
        command: [sh, /aicr/launch.sh]
        env:
          - {name: ALL_REDUCE_PERF, value: /opt/nccl-tests/build/all_reduce_perf}
          # The image's plugin is for EFA.
          - {name: NCCL_NET_PLUGIN, value: none}
        readinessProbe: {tcpSocket: {port: 2222}, periodSeconds: 1}
        volumeMounts: [{name: shm, mountPath: /dev/shm}]
    volumes: [{name: shm, emptyDir: {medium: Memory}}]
