# The keys that frozen/policy.yaml lacks.
schemaVersion: 1.0.0
requireCurrentChecks: true
refuseCustomProbes: true
