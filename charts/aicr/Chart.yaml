apiVersion: v2
name: aicr
description: A nightly, read-only audit of a GPU cluster, with metrics and signed evidence
home: https://github.com/aicr-toolkit/aicr
# A release sets both versions when it packages the chart.
version: 0.0.0
appVersion: dev
kubeVersion: ">=1.27.0-0"
