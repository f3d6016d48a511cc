# Scales the Deployment of the workers on the queue "emails". docs/operating/deploy.md says what to change.
apiVersion: keda.sh/v1alpha1
kind: ScaledObject
metadata:
  name: email-workers
spec:
  scaleTargetRef:
    name: email-workers
  minReplicaCount: 0
  maxReplicaCount: 20
  triggers:
    - type: prometheus
      metadata:
        serverAddress: http://prometheus.monitoring.svc:9090
        # Every instance reports the same figures, hence max. Running jobs count, so that busy workers are kept.
        query: max(dibs_queue_due_jobs{queue="emails"}) + max(dibs_queue_jobs{queue="emails",state="running"})
        # Jobs for each replica.
        threshold: "10"
        # No figures mean that Dibs or its database is away, and not that there is no work.
        ignoreNullValues: "false"
