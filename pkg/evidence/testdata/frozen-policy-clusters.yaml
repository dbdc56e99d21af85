schemaVersion: 1.0.0
identities:
  - issuerRegexp: https://issuer\.example/clusters/[^/]+
    identity: https://kubernetes.io/namespaces/aicr/serviceaccounts/aicr
    only: {clusters: [west-*]}
