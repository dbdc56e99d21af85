# OKE's GPU node image brings the driver and the container toolkit.
driver:
  enabled: false
toolkit:
  enabled: false
dcgm:
  enabled: false
