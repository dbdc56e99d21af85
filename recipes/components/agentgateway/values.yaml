inferenceExtension:
  enabled: true
