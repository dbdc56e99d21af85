{{- if .Values.metrics.prometheusRule }}
apiVersion: monitoring.coreos.com/v1
kind: PrometheusRule
metadata:
  name: {{ .Release.Name | quote }}
  namespace: {{ .Release.Namespace | quote }}
  labels: {{ merge (deepCopy .Values.metrics.ruleLabels) (include "aicr.labels" . | fromYaml) | toJson }}
spec:
  {{- /* Another cluster's metrics must not stand in for this one's. */}}
  {{- .Files.Get "files/alerts.yaml" | replace "absent(aicr_run_timestamp_seconds)" (printf "absent(aicr_run_timestamp_seconds{cluster_name=%q})" .Values.clusterName) | nindent 2 }}
{{- end }}
