# Audits the cluster every night and pushes signed evidence. It writes nothing
# to the cluster, and a night on which a check fails leaves a failed Job.
# docs/install.md shows how to make its account, Secrets and image.
apiVersion: batch/v1
kind: CronJob
metadata:
  name: nightly-audit
  namespace: aicr
spec:
  schedule: "17 2 * * *"
  concurrencyPolicy: Forbid
  failedJobsHistoryLimit: 7
  jobTemplate:
    spec:
      # A failed check is a result, not a reason to run again.
      backoffLimit: 0
      activeDeadlineSeconds: 900
      template:
        spec:
          serviceAccountName: audit
          restartPolicy: Never
          securityContext:
            runAsNonRoot: true
            runAsUser: 65532
            seccompProfile: {type: RuntimeDefault}
          containers:
            - name: aicr
              image: registry.example.com/tools/aicr:v1.0.0
              command: [/aicr]
              args:
                - validate
                - --recipe=a100-oke-ubuntu-training-kubeflow
                - --read-only
                # Lets a rollout that is under way finish.
                - --wait=5m
                - --emit-attestation=/work/out
                - --push=registry.example.com/audits/evidence
                - --key=/signing/cosign.key
              env:
                - name: DOCKER_CONFIG
                  value: /registry
                - name: COSIGN_PASSWORD
                  valueFrom:
                    secretKeyRef: {name: signing, key: password}
              resources:
                requests: {cpu: 100m, memory: 128Mi}
                limits: {memory: 1Gi}
              securityContext:
                allowPrivilegeEscalation: false
                readOnlyRootFilesystem: true
                capabilities: {drop: [ALL]}
              volumeMounts:
                - {name: work, mountPath: /work}
                - {name: signing, mountPath: /signing, readOnly: true}
                - {name: registry, mountPath: /registry, readOnly: true}
          volumes:
            - {name: work, emptyDir: {}}
            - {name: signing, secret: {secretName: signing}}
            - {name: registry, secret: {secretName: registry}}
