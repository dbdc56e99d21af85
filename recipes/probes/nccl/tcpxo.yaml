# All-reduce over GPUDirect-TCPXO on GKE's A3 Mega nodes. It uses the node's own
# interfaces, so it need not know what the cluster's networks are called.
apiVersion: aicr-toolkit/v1
kind: NCCLTemplate
podSecurity: privileged
pod:
  spec:
    hostNetwork: true
    initContainers:
      # The receive-datapath manager, as a sidecar. Google releases it in a pair with the plugin.
      - name: tcpxo-daemon
        image: us-docker.pkg.dev/gce-ai-infra/gpudirect-tcpxo/tcpgpudmarxd-dev:v1.0.21
        restartPolicy: Always
        command: [bash, /fts/entrypoint_rxdm_container.sh, --num_hops=2, --num_nics=8]
        env: [{name: LD_LIBRARY_PATH, value: /usr/local/nvidia/lib64}]
        securityContext: {privileged: true}
        volumeMounts:
          - &libraries {name: libraries, mountPath: /usr/local/nvidia/lib64, readOnly: true}
          - {name: sys, mountPath: /hostsysfs}
          - {name: proc-sys, mountPath: /hostprocsysfs}
    containers:
      - name: nccl
        image: us-docker.pkg.dev/gce-ai-infra/gpudirect-tcpxo/nccl-plugin-gpudirecttcpx-dev:v1.0.15
        # The installer leaves the plugin's settings beside its libraries.
        command: [bash, -c, '. "$NCCL_LIB_DIR/nccl-env-profile.sh" && exec sh /aicr/launch.sh']
        env:
          - {name: ALL_REDUCE_PERF, value: /third_party/nccl-tests-mpi/build/all_reduce_perf}
          - {name: NCCL_LIB_DIR, value: /usr/local/nvidia/lib64}
          - {name: LD_LIBRARY_PATH, value: /usr/local/nvidia/lib64}
          - {name: NCCL_FASTRAK_LLCM_DEVICE_DIRECTORY, value: /dev/aperture_devices}
          - {name: OMPI_MCA_btl_tcp_if_include, value: eth0}
          - {name: OMPI_MCA_oob_tcp_if_include, value: eth0}
        securityContext: {privileged: true}
        readinessProbe: {tcpSocket: {port: 2222}, periodSeconds: 1}
        volumeMounts:
          - *libraries
          - {name: apertures, mountPath: /dev/aperture_devices}
          - {name: shm, mountPath: /dev/shm}
    volumes:
      - {name: libraries, hostPath: {path: /home/kubernetes/bin/nvidia/lib64}}
      - {name: apertures, hostPath: {path: /dev/aperture_devices}}
      - {name: sys, hostPath: {path: /sys}}
      - {name: proc-sys, hostPath: {path: /proc/sys}}
      - {name: shm, emptyDir: {medium: Memory}}
