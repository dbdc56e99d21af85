# A frozen sample: add another, and never edit it. Nobody holds this key's private half.
schemaVersion: 1.0.0
images:
  - repositories: [registry.example.com/team]
    keys:
      - name: release
        publicKey: |
          -----BEGIN PUBLIC KEY-----
          MFkwEwYHKoZIzj0CAQYIKoZIzj0DAQcDQgAEAQlA+gAESqOWCXCavAkZO578NmmC
          +YkX6c/BxOJW6m04xDGEHkWLVxq0MD2SPOO6GNWD8oNsiFxwlkjhZ4BIhA==
          -----END PUBLIC KEY-----
    identities:
      - {name: builder, issuer: 'https://id.example.com', identity: builder@example.com}
      - {issuer: 'https://id.example.com', identityRegexp: '.+@ci\.example\.com'}
