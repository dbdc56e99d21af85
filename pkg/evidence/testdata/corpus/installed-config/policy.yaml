schemaVersion: 1.0.0
keys:
  - name: corpus
    publicKey: |
      -----BEGIN PUBLIC KEY-----
      MFkwEwYHKoZIzj0CAQYIKoZIzj0DAQcDQgAE1JImXo27WN9foxAA4DUNwQ0MyGiN
      mWp59J+qJxnOtY9+DxtEYsZiekrn5WoAabQZVVoErgMAK0u2RLbGuhdXyA==
      -----END PUBLIC KEY-----
optional: [probes]
allowSimulated: true
