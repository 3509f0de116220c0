apiVersion: apps/v1
kind: Deployment
metadata:
  name: clipwright-worker
spec:
  selector:
    matchLabels: {app.kubernetes.io/component: worker}
  template:
    metadata:
      labels: {app.kubernetes.io/component: worker}
    spec:
      # The drain, and 15 s more.
      terminationGracePeriodSeconds: 615
      containers:
        - name: clipwright
          args: [worker]
          env:
            # Scaling in does not pick an idle worker, and a render that is cut short starts over. An idle worker
            # does not wait for this time.
            - {name: CLIPWRIGHT_DRAIN, value: 600s}
          resources:
            requests: {cpu: "4", memory: 4Gi, ephemeral-storage: 40Gi}
            # A worker takes work by its cores, and without a limit would count the whole node's.
            limits: {cpu: "4", memory: 8Gi}
---
apiVersion: autoscaling/v2
kind: HorizontalPodAutoscaler
metadata:
  name: clipwright-worker
spec:
  scaleTargetRef: {apiVersion: apps/v1, kind: Deployment, name: clipwright-worker}
  minReplicas: 1
  maxReplicas: 10
  metrics:
    - type: Resource
      resource:
        name: cpu
        # Low, because an edit keeps all of its cores busy only part of the time.
        target: {type: Utilization, averageUtilization: 50}
  behavior:
    # A new worker has no models and no copies, so one that is warm is given up slowly.
    scaleDown:
      stabilizationWindowSeconds: 600
      policies:
        - {type: Pods, value: 1, periodSeconds: 120}
---
apiVersion: policy/v1
kind: PodDisruptionBudget
metadata:
  name: clipwright-worker
spec:
  maxUnavailable: 25%
  selector:
    matchLabels: {app.kubernetes.io/component: worker}
