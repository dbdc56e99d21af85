# A sample of the format. Its cluster, key and registry are made up.
schemaVersion: 1.0.0
recipe: a100-oke-ubuntu-example
attestations:
  - attestedAt: 2026-03-01T12:01:00Z
    bundle:
      oci: registry.example/team/evidence:a100-oke-ubuntu-example-2bdd9d868f89
      digest: sha256:2bdd9d868f89b0189fb111d90cf0516875d560b0713aa3b6c5b40134ee050b9e
      predicateType: urn:aicr:recipe-evidence:v1
    recipeDigest: 1e241254a1482a4311266b8ea1294aa6f721eca2fd8df6577498a9863f4c76ae
    snapshotDigest: sha256:86abd1915c3edc91e2382cd6d767d27fa42400fde432fccb3b4a703388ffa4cf
    verdict: incomplete
    signature: sha256:d5f6138804f9c1af65bb526a65c75cd61a1f212f0a739c43e65e015b386bea0a
    signer:
      identity: sha256:b190caf3be5c1a8ac75b77f25ace472eac3ceeb0f91e419ceae6e55174590492
      issuer: key
