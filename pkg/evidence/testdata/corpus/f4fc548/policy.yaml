schemaVersion: 1.0.0
keys:
  - name: corpus
    publicKey: |
      -----BEGIN PUBLIC KEY-----
      MFkwEwYHKoZIzj0CAQYIKoZIzj0DAQcDQgAE9agb+syOPPpURbwp3qUB/l16JGI5
      m5+CRMErzbH231QxucU9laRz7EThRw4CariHBvQFzqjMMGvVe6dfxwuXkQ==
      -----END PUBLIC KEY-----
identities:
  - issuer: http://127.0.0.1:25736/oidc
    identity: dev@example.com
optional: [probes]
allowSimulated: true
