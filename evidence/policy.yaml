# yaml-language-server: $schema=../docs/schemas/policy.schema.json
#
# Whose evidence counts for this catalog. docs/trust.md explains each key.
# Pointers live beside this file, as <recipe>.yaml.
schemaVersion: 1.0.0

# Nobody is trusted yet. "aicr evidence verify" prints the entry that would
# trust the signer of a bundle.
keys: []
identities: []

registries:
  - ghcr.io
maxAge: 180d
