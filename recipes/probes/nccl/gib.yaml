# All-reduce over GPUDirect-RDMA on GKE's A3 Ultra and A4 nodes, with Google's gIB
# plugin. It uses the node's own interfaces, so it need not know what the cluster's
# networks are called. On A4 this version needs driver 580.126.09 or later.
apiVersion: aicr-toolkit/v1
kind: NCCLTemplate
podSecurity: privileged
pod:
  spec:
    hostNetwork: true
    initContainers:
      # The job brings the plugin, since no recipe puts it on the nodes.
      - name: install-plugin
        image: us-docker.pkg.dev/gce-ai-infra/gpudirect-gib/nccl-plugin-gib:v1.1.2
        command: [sh, -ec, '/scripts/container_entry.sh install --install-nccl; cp -r /var/lib/gib/. /plugin']
        volumeMounts: [{name: plugin, mountPath: /plugin}]
    containers:
      - name: nccl
        image: us-docker.pkg.dev/gce-ai-infra/gpudirect-gib/nccl-plugin-gib-diagnostic:v1.1.2
        command: [bash, -c, '. /usr/local/gib/scripts/set_nccl_env.sh && exec sh /aicr/launch.sh']
        env:
          - {name: ALL_REDUCE_PERF, value: /third_party/nccl-tests/build/all_reduce_perf}
          - {name: LARGEST_SIZE, value: 16G}
          - {name: LD_LIBRARY_PATH, value: /usr/local/gib/lib64}
          - {name: NCCL_NET, value: gIB}
          - {name: NCCL_SOCKET_IFNAME, value: eth0}
          - {name: OMPI_MCA_btl_tcp_if_include, value: eth0}
          - {name: OMPI_MCA_oob_tcp_if_include, value: eth0}
        # For /dev/infiniband, and to pin memory.
        securityContext: {privileged: true}
        readinessProbe: {tcpSocket: {port: 2222}, periodSeconds: 1}
        volumeMounts:
          - {name: driver, mountPath: /usr/local/nvidia, readOnly: true}
          - {name: plugin, mountPath: /usr/local/gib}
          - {name: shm, mountPath: /dev/shm}
    volumes:
      - {name: driver, hostPath: {path: /home/kubernetes/bin/nvidia}}
      - {name: plugin, emptyDir: {}}
      - {name: shm, emptyDir: {medium: Memory}}
