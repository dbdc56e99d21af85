# Written by `aicr-bom lock`, which keeps declared entries as you edit them.
kind: ImageLock
schemaVersion: 1
entries:
  - chart: web
    version: 1.0.0
    from: unknown
  - chart: web
    version: 1.0.0
    source: file://charts/web
    values: 44136fa355b3678a
    from: rendered
    images:
      - {ref: 'example.com/init:1.0.0', use: operand}
      - {ref: 'example.com/migrate:1.0.0', use: hook}
      - {ref: 'example.com/web:1.0.0', use: pod}
  - chart: web
    version: 1.0.0
    source: file://charts/web
    values: 7fc2c61a37a4865b
    from: rendered
    images:
      - {ref: 'example.com/init:1.0.0', use: operand}
      - {ref: 'example.com/migrate:1.0.0', use: hook}
      - {ref: 'example.com/web:patched', use: pod}
  - manifest: components/tuning.yaml
    text: 35ab912f8acc394a
    values: f2af0079eb098883
    from: rendered
    images:
      - {ref: 'example.com/tuning:7', use: operand}
