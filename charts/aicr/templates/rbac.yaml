apiVersion: v1
kind: ServiceAccount
metadata: {{- include "aicr.metadata" . | nindent 2 }}
{{- range regexSplit "(?m)^---\\s*$" (.Values.roles | default (.Files.Get "files/role.yaml")) -1 }}
{{- $role := fromYaml . }}
{{- if $role }}
{{- if not (has $role.kind (list "ClusterRole" "Role")) }}
{{- fail "roles takes the output of 'aicr rbac -r RECIPE --read-only', without --service-account" }}
{{- end }}
{{- range $role.rules }}
{{- if without .verbs "list" "watch" }}
{{- fail "the audit only lists and watches: make roles with 'aicr rbac -r RECIPE --read-only'" }}
{{- end }}
{{- end }}
{{- $metadata := merge (dict "name" (printf "%s:%s:%s" $role.metadata.name $.Release.Namespace $.Release.Name) "labels" (include "aicr.labels" $ | fromYaml)) $role.metadata }}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: {{ $role.kind }}
metadata: {{ toJson $metadata }}
rules: {{- toYaml $role.rules | nindent 2 }}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: {{ $role.kind }}Binding
metadata: {{ toJson $metadata }}
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: {{ $role.kind }}, name: {{ quote $metadata.name }}}
subjects: [{kind: ServiceAccount, namespace: {{ quote $.Release.Namespace }}, name: {{ quote $.Release.Name }}}]
{{- end }}
{{- end }}
