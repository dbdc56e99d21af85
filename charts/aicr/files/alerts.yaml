groups:
  - name: aicr
    rules:
      - alert: AicrCheckFailed
        expr: aicr_check_status{status="failed", severity="error"} == 1
        labels: {severity: critical}
        annotations:
          summary: "The check {{ $labels.check }} failed on the cluster {{ $labels.cluster_name }}."
      - alert: AicrStrictAuditWarned
        expr: aicr_warned{strict="true"} == 1
        labels: {severity: warning}
        annotations:
          summary: "The audit of the cluster {{ $labels.cluster_name }} allows no warning, and had one."
      - alert: AicrGPUNodeSick
        expr: aicr_gpu_node_state{state="sick"} == 1
        labels: {severity: warning}
        annotations:
          summary: "The GPU node {{ $labels.node }} of the cluster {{ $labels.cluster_name }} is sick."
      - alert: AicrAuditUndecided
        expr: aicr_undecided == 1
        labels: {severity: warning}
        annotations:
          summary: "On the cluster {{ $labels.cluster_name }} a check could not tell, or the evidence was not published."
      # A run that cannot reach its cluster, or never starts, leaves the last run's metrics standing.
      - alert: AicrAuditLate
        expr: time() - aicr_run_timestamp_seconds > 26 * 3600
        labels: {severity: warning}
        annotations:
          summary: "The cluster {{ $labels.cluster_name }} was last audited {{ $value | humanizeDuration }} ago."
      - alert: AicrAuditMissing
        expr: absent(aicr_run_timestamp_seconds)
        for: 26h
        labels: {severity: warning}
        annotations:
          summary: No audit's metrics have come for more than a day.
