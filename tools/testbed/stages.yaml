# What KWOK does in place of a kubelet. Each stage acts once, so a status that
# a test patches afterwards stays as the test left it.
apiVersion: kwok.x-k8s.io/v1alpha1
kind: Stage
metadata: {name: node-joins}
spec:
  resourceRef: {apiGroup: v1, kind: Node}
  selector:
    matchExpressions:
      - {key: .status.conditions, operator: DoesNotExist}
  next:
    statusTemplate: |
      addresses: [{type: InternalIP, address: {{ NodeIP | Quote }}}]
      conditions:
        - type: Ready
          status: "True"
          reason: KubeletReady
          lastHeartbeatTime: {{ Now | Quote }}
          lastTransitionTime: {{ Now | Quote }}
---
# An image's digest is the hash of its name. A pod whose first image has
# "unpullable" in its name never starts.
apiVersion: kwok.x-k8s.io/v1alpha1
kind: Stage
metadata: {name: pod-starts}
spec:
  resourceRef: {apiGroup: v1, kind: Pod}
  selector:
    matchExpressions:
      - {key: .metadata.deletionTimestamp, operator: DoesNotExist}
      - {key: .status.phase, operator: In, values: [Pending]}
      - {key: .status.startTime, operator: DoesNotExist}
  next:
    statusTemplate: |
      {{ define "container" }}
        - name: {{ Quote .name }}
          image: {{ Quote .image }}
          imageID: {{ regexReplaceAll "(:[^:/@]+)?(@.*)?$" .image "" }}@{{ regexFind "sha256:.*" .image | default (print "sha256:" (sha256sum .image)) }}
          ready: true
      {{ end }}
      {{ $now := Now | Quote }}
      {{ $first := index .spec.containers 0 }}
      startTime: {{ $now }}
      {{ if contains "unpullable" $first.image }}
      containerStatuses:
        - name: {{ Quote $first.name }}
          image: {{ Quote $first.image }}
          state: {waiting: {reason: ImagePullBackOff, message: Back-off pulling image}}
      {{ else }}
      phase: Running
      hostIP: {{ NodeIP | Quote }}
      podIP: {{ PodIPWith .spec.nodeName (or .spec.hostNetwork false) .metadata.uid .metadata.name .metadata.namespace | Quote }}
      conditions:
      {{ range list "Initialized" "ContainersReady" "Ready" }}
        - {type: {{ . }}, status: "True", lastTransitionTime: {{ $now }}}
      {{ end }}
      containerStatuses:
      {{ range .spec.containers }}
      {{ template "container" . }}
          state: {running: {startedAt: {{ $now }}}}
      {{ end }}
      initContainerStatuses:
      {{ range .spec.initContainers }}
      {{ template "container" . }}
          state: {terminated: {exitCode: 0, reason: Completed}}
      {{ end }}
      {{ end }}
---
apiVersion: kwok.x-k8s.io/v1alpha1
kind: Stage
metadata: {name: pod-stops}
spec:
  resourceRef: {apiGroup: v1, kind: Pod}
  selector:
    matchExpressions:
      - {key: .metadata.deletionTimestamp, operator: Exists}
  next: {delete: true}
