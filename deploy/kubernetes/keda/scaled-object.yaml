apiVersion: keda.sh/v1alpha1
kind: ScaledObject
metadata:
  name: clipwright-worker
spec:
  scaleTargetRef: {name: clipwright-worker}
  # Not 0: a run joins the activity queue only once a worker has taken its workflow's task.
  minReplicaCount: 1
  maxReplicaCount: 10
  triggers:
    - type: temporal
      metadata:
        endpoint: temporal-frontend.temporal.svc:7233
        namespace: default
        taskQueue: clipwright
        queueTypes: activity
        # Waiting runs for each worker.
        targetQueueSize: "1"
    # The backlog leaves out runs at work, so by that alone busy workers would look idle. The larger count wins.
    - type: cpu
      metricType: Utilization
      metadata: {value: "50"}
  advanced:
    horizontalPodAutoscalerConfig:
      behavior:
        scaleDown:
          stabilizationWindowSeconds: 600
          policies:
            - {type: Pods, value: 1, periodSeconds: 120}
