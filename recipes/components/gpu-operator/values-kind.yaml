# A kind node is a container: the driver and the toolkit are its host's.
driver:
  enabled: false
toolkit:
  enabled: false
migManager:
  enabled: false
dcgm:
  enabled: false
