schemaVersion: 1.0.0
keys:
  - name: corpus
    publicKey: |
      -----BEGIN PUBLIC KEY-----
      MFkwEwYHKoZIzj0CAQYIKoZIzj0DAQcDQgAEPHu5eS8MMM94/gmr+AxZHbGEp4Vu
      yiXNoXp3b31jNtcZnXgLzd9kriu+VuJbiqOlHr+yZ4Xs+VuX+b4khjAKsg==
      -----END PUBLIC KEY-----
optional: [probes]
allowSimulated: true
