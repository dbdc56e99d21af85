# A sample of the format. Its cluster, key and registry are made up.
schemaVersion: 1.0.0
recipe: a100-oke-ubuntu-example
attestations:
  - attestedAt: 2026-03-01T12:01:00Z
    bundle:
      oci: registry.example/team/evidence:a100-oke-ubuntu-example-4f111701023a
      digest: sha256:4f111701023a833079fdad1b7acec0a2a06de2d60aaad1538bea4dfe1c65acb5
      predicateType: urn:aicr:recipe-evidence:v1
    recipeDigest: 1e241254a1482a4311266b8ea1294aa6f721eca2fd8df6577498a9863f4c76ae
    snapshotDigest: sha256:be57f9ce9b69aead83108b6f45a2e130280212328250936377e52ce584a951d5
    verdict: incomplete
    signature: sha256:cc094e8df70fa2a37fa49d154275ed86758cc1e2daac01ad9e58e606b30350ca
    signer:
      identity: sha256:c8b141437a5460771a82a0a587108cac7a5dfca0251d06d7b700c588fea1bd78
      issuer: key
