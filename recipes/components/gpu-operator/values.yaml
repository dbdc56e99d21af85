# The recipe installs NFD as a component of its own.
nfd:
  enabled: false
# NVSentinel's GPU health monitor connects to this host engine.
dcgm:
  enabled: true
