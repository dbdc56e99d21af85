# Grove's own default is Kubernetes's scheduler, which places no gangs.
config:
  scheduler:
    defaultProfileName: kai-scheduler
