# A sample of the format. Its cluster, key and registry are made up.
schemaVersion: 1.0.0
keys:
  - name: sample
    publicKey: |
      -----BEGIN PUBLIC KEY-----
      MFkwEwYHKoZIzj0CAQYIKoZIzj0DAQcDQgAE7D5D1BKUUlj4STGQByG9JqXwHrB4
      NhoWsXy3XQe05w1Tpa0bSljK+ri438+i7OFEbrLf1dQ87awEflGXWHl6VQ==
      -----END PUBLIC KEY-----
identities:
  - name: ci
    issuer: https://issuer.example
    identityRegexp: https://forge\.example/team/.+
  - issuer: https://issuer.example
    identity: dev@example.com
  - issuer: https://issuer.example
    source: abababababababababababababababab
minSigners: 1
registries:
  - registry.example/team
maxAge: 90d
revoked:
  - sha256:e3b0c44298fc1c149afbf4c8996fb92427ae41e4649b934ca495991b7852b855
optional:
  - probes
acceptRevisions:
  - expected-resources@1
  - component-versions@1
  - platform-health@1
allowSimulated: true
refuseImported: true
refuseNarrowed: true
