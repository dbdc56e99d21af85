# The preflight and topology of a published snapshot of simulated nodes, with the rest cut. Never edit it.
apiVersion: aicr-toolkit/v1
kind: Snapshot
topology:
  levels:
    nvidia.com/gpu.clique: 0
preflight:
  rayFloor: '>= 2.52.0'
  files:
    - path: masked-8
      digest: sha256:05a3d5ea8821d36323c71e845ba5d98b4c5b469984594de053668fa77259484c
      gangs:
        - kind: RayJob
          name: masked-9
          line: 12
          scheduler: volcano
          members: 3
          resources: {cpu: 100500, memory: 1116901212160, nvidia.com/gpu: 16}
          pods:
            - line: 29
              count: 1
              requests: {cpu: 4000, memory: 17179869184}
              slots: 282
            - line: 42
              count: 2
              requests: {cpu: 48000, memory: 549755813888, nvidia.com/gpu: 8}
              slots: 4
              short: {nvidia.com/gpu: 2}
            - line: 12
              count: 1
              requests: {cpu: 500, memory: 209715200}
              slots: 573
          rayVersions: [{line: 21, value: 2.55.1}]
          notes:
            - rule: api-not-served
              line: 12
              term: rayjobs.ray.io
            - rule: queue-no-api
              line: 16
              term: queues.scheduling.volcano.sh
          limits:
            - kind: Volcano queue
              name: masked-10
              line: 16
              max: {cpu: 200000, memory: 2199023255552, nvidia.com/gpu: 24}
              asks: {cpu: 100500, memory: 1116901212160, nvidia.com/gpu: 16}
          room:
            trials: 4
            placed: 4
            atMost: 4
            whenIdle: 4
            groups:
              - group: 1
                nodes: 4
                free: {cpu: 767480, memory: 8794348191744, nvidia.com/gpu: 32}
              - group: 2
                nodes: 2
                free: {cpu: 383650, memory: 4396872105984, nvidia.com/gpu: 0}
    - path: masked-11
      digest: sha256:3ecb44825aa2d123d3ee156da6fcc00e314bbe1887e1529e95f4866eb6cb3ff3
      gangs:
        - kind: Job
          name: masked-12
          line: 3
          scheduler: kai-scheduler
          members: 2
          resources: {cpu: 128000, memory: 858993459200, nvidia.com/gpu: 8}
          pods:
            - line: 23
              count: 2
              requests: {cpu: 64000, memory: 429496729600, nvidia.com/gpu: 4}
          notes:
            - rule: topology-missing
              line: 10
              term: Topology
              value: masked-13
          limits:
            - kind: KAI queue
              name: masked-14
              line: 7
            - kind: KAI queue
              name: masked-15
              line: 7
lists:
  nodes:
    state: listed
