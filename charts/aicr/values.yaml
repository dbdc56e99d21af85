image:
  repository: ghcr.io/aicr-toolkit/aicr
  # The chart's appVersion if empty. To pin it, write TAG@sha256:HEX.
  tag: ""

schedule: "17 2 * * *"
timeZone: Etc/UTC
# How long to wait for a rollout that is under way. The Job is ended ten minutes after that.
waitSeconds: 300

# A name from "aicr recipe list", or the text of a file (--set-file recipeFile=recipe.yaml).
# With neither, the audit judges what is installed, and makes no evidence.
recipe: ""
recipeFile: ""
# The cluster's name in evidence and metrics.
clusterName: ""

# The output of "aicr rbac -r RECIPE --read-only" (--set-file roles=roles.yaml), in place of files/role.yaml.
roles: ""

evidence:
  # Where to push it. There is no evidence if this is empty.
  repository: ""
  # A Secret of the type kubernetes.io/dockerconfigjson that may push there.
  registrySecret: ""
  # Give one of these two. The first stores no key, and puts the cluster's issuer in Sigstore's log.
  signAsCluster: false
  # A Secret with cosign.key and cosign.password, as "cosign generate-key-pair k8s://NAMESPACE/NAME" makes it.
  keySecret: ""
  # The text of a private Sigstore's two files.
  signingConfig: ""
  trustedRoot: ""

metrics:
  # The URL of a Prometheus Pushgateway.
  pushgateway: ""
  # Installs files/alerts.yaml for the Prometheus Operator, with these labels for its ruleSelector.
  prometheusRule: false
  ruleLabels: {}

# More flags of "aicr validate", such as --strict.
extraArgs: []
env: []
resources:
  requests: {cpu: 100m, memory: 128Mi}
  limits: {memory: 1Gi}
# Set it to null on OpenShift, which picks the user.
runAsUser: 65532
imagePullSecrets: []
nodeSelector: {}
tolerations: []
affinity: {}
priorityClassName: ""
hostAliases: []
