# Written by `aicr-bom lock`, which keeps declared entries as you edit them.
kind: ImageLock
schemaVersion: 1
entries:
  - chart: operator
    version: v2.0.0
    from: declared
    images:
      - {ref: 'example.com/driver:5.1', use: operand, incomplete: true, setBy: driver}
      - {ref: 'example.com/manager:1', use: operand, setBy: driver.manager}
      - {ref: 'example.com/operator:v2.0.0', use: pod, digest: 'sha256:1111111111111111111111111111111111111111111111111111111111111111'}
      - {ref: 'example.com/rdma:3', use: disabled, setBy: rdma}
      - {ref: 'example.com/solver:1', use: operand}
  - chart: private
    version: 3.0.0
    from: unknown
  - chart: web
    version: 1.0.0
    source: https://charts.example.com
    values: 7beb3ba39c1d7ed5
    from: rendered
    images:
      - {ref: 'example.com/migrate:1.0', use: hook}
      - {ref: 'example.com/web:1.0', use: pod}
  - manifest: components/web/manifests/job.yaml
    text: 5a63a9215cc10bf4
    from: rendered
    images:
      - {ref: 'example.com/job:2', use: pod}
