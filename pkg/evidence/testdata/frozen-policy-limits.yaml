# The keys that limit trust.
schemaVersion: 1.0.0
identities:
  - issuer: https://issuer.example
    identity: dev@example.com
    only:
      recipes: [a100-*, h100-eks-training]
      from: "2026-01-01"
      until: "2026-12-31T18:00:00Z"
requireLive: true
