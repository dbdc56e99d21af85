{{- define "aicr.labels" -}}
app.kubernetes.io/name: {{ .Chart.Name }}
app.kubernetes.io/instance: {{ .Release.Name | quote }}
app.kubernetes.io/managed-by: {{ .Release.Service }}
{{- end }}

{{- define "aicr.metadata" -}}
name: {{ .Release.Name | quote }}
namespace: {{ .Release.Namespace | quote }}
labels: {{- include "aicr.labels" . | nindent 2 }}
{{- end }}

{{/* A mistake in the values is told now, and not by a Job that fails at night. */}}
{{- define "aicr.check" -}}
{{- $e := .Values.evidence }}
{{- if and .Values.recipe .Values.recipeFile }}
{{- fail "give recipe or recipeFile, not both" }}
{{- else if and $e.repository (not (or .Values.recipe .Values.recipeFile)) }}
{{- fail "evidence is about a recipe: set recipe, or --set-file recipeFile=FILE with the file of 'aicr recipe init'" }}
{{- else if and $e.repository (eq $e.signAsCluster (not (empty $e.keySecret))) }}
{{- fail "evidence needs one signer: set evidence.signAsCluster=true or evidence.keySecret" }}
{{- else if and (not $e.repository) (or $e.signAsCluster $e.keySecret) }}
{{- fail "set evidence.repository, or the evidence would be lost with its pod" }}
{{- else if and .Values.metrics.prometheusRule (not .Values.metrics.pushgateway) }}
{{- fail "set metrics.pushgateway, or the alerts would have no metrics" }}
{{- else if and .Values.metrics.pushgateway (not .Values.clusterName) }}
{{- fail "set clusterName, or clusters that share a Pushgateway would replace each other's metrics" }}
{{- end }}
{{- end }}
