{{- include "aicr.check" . }}
{{- $e := .Values.evidence }}
apiVersion: v1
kind: ConfigMap
metadata: {{- include "aicr.metadata" . | nindent 2 }}
data:
  recipe.yaml: {{ toJson .Values.recipeFile }}
  signing-config.json: {{ toJson $e.signingConfig }}
  trusted-root.json: {{ toJson $e.trustedRoot }}
---
apiVersion: batch/v1
kind: CronJob
metadata: {{- include "aicr.metadata" . | nindent 2 }}
spec:
  schedule: {{ .Values.schedule | quote }}
  timeZone: {{ .Values.timeZone | quote }}
  concurrencyPolicy: Forbid
  failedJobsHistoryLimit: 7
  jobTemplate:
    spec:
      # A failed check is a result, not a reason to run again.
      backoffLimit: 0
      activeDeadlineSeconds: {{ add .Values.waitSeconds 600 }}
      template:
        metadata:
          labels: {{- include "aicr.labels" . | nindent 12 }}
        spec:
          serviceAccountName: {{ .Release.Name | quote }}
          restartPolicy: Never
          securityContext:
            runAsNonRoot: true
            {{- with .Values.runAsUser }}
            runAsUser: {{ int . }}
            {{- end }}
            seccompProfile: {type: RuntimeDefault}
          {{- range $key, $value := pick .Values "imagePullSecrets" "nodeSelector" "tolerations" "affinity" "priorityClassName" "hostAliases" }}
          {{- if $value }}
          {{ $key }}: {{ toJson $value }}
          {{- end }}
          {{- end }}
          containers:
            - name: aicr
              image: {{ printf "%s:%s" .Values.image.repository (.Values.image.tag | default .Chart.AppVersion) | quote }}
              args:
                - validate
                - --read-only
                - --wait={{ int .Values.waitSeconds }}s
                {{- with .Values.recipe }}
                - {{ print "--recipe=" . | quote }}
                {{- end }}
                {{- if .Values.recipeFile }}
                - --recipe=/config/recipe.yaml
                {{- end }}
                {{- with .Values.clusterName }}
                - --cluster-name={{ . }}
                {{- end }}
                {{- with .Values.metrics.pushgateway }}
                - {{ print "--pushgateway=" . | quote }}
                {{- end }}
                {{- with $e.repository }}
                - {{ print "--push=" . | quote }}
                - {{ ternary "--sign-as-cluster" "--key=/signing/cosign.key" $e.signAsCluster }}
                {{- end }}
                {{- if $e.signingConfig }}
                - --signing-config=/config/signing-config.json
                {{- end }}
                {{- if $e.trustedRoot }}
                - --trusted-root=/config/trusted-root.json
                {{- end }}
                {{- range .Values.extraArgs }}
                - {{ quote . }}
                {{- end }}
              env:
                - {name: DOCKER_CONFIG, value: /registry}
                {{- with $e.keySecret }}
                - name: COSIGN_PASSWORD
                  valueFrom: {secretKeyRef: {name: {{ quote . }}, key: cosign.password}}
                {{- end }}
                {{- range .Values.env }}
                - {{ toJson . }}
                {{- end }}
              resources: {{ toJson .Values.resources }}
              securityContext:
                allowPrivilegeEscalation: false
                readOnlyRootFilesystem: true
                capabilities: {drop: [ALL]}
              volumeMounts:
                - {name: work, mountPath: /tmp}
                - {name: config, mountPath: /config}
                {{- if $e.signAsCluster }}
                - {name: token, mountPath: /var/run/sigstore/cosign}
                {{- end }}
                {{- if $e.keySecret }}
                - {name: signing, mountPath: /signing}
                {{- end }}
                {{- if $e.registrySecret }}
                - {name: registry, mountPath: /registry}
                {{- end }}
          volumes:
            - {name: work, emptyDir: {}}
            - {name: config, configMap: {name: {{ .Release.Name | quote }}}}
            {{- if $e.signAsCluster }}
            - name: token
              projected: {sources: [{serviceAccountToken: {path: oidc-token, audience: sigstore, expirationSeconds: 600}}]}
            {{- end }}
            {{- with $e.keySecret }}
            - {name: signing, secret: {secretName: {{ quote . }}}}
            {{- end }}
            {{- with $e.registrySecret }}
            - {name: registry, secret: {secretName: {{ quote . }}, items: [{key: .dockerconfigjson, path: config.json}]}}
            {{- end }}
