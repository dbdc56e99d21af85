schemaVersion: 1.0.0
allowSimulated: true
minAttestedGPUs: 2
gpuRoots:
  - sha256:866b9d4b1608f77b9c7e5e3fd018d615fae8d405acd4df55342e1df6f83becf5
keys:
  - publicKey: |
      -----BEGIN PUBLIC KEY-----
      MFkwEwYHKoZIzj0CAQYIKoZIzj0DAQcDQgAEpgEQhSzJ92otCnlIotnR8Hmx+zdn
      atofqO3TQDc2TY68d3L+3cwFkKIC+yTLEBENoTPzzj9PuH4yAuX3MmO3XQ==
      -----END PUBLIC KEY-----
