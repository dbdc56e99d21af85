# The recipe installs NFD as a component of its own.
nfd:
  enabled: false
