# What the pods of servers and workers have in common.
apiVersion: apps/v1
kind: Deployment
metadata:
  name: every-deployment
spec:
  template:
    spec:
      automountServiceAccountToken: false
      # They would be named CLIPWRIGHT_*, like the settings.
      enableServiceLinks: false
      securityContext:
        runAsNonRoot: true
        runAsUser: 10001
        runAsGroup: 10001
        fsGroup: 10001
        seccompProfile: {type: RuntimeDefault}
      containers:
        - name: clipwright
          image: clipwright
          envFrom:
            - configMapRef: {name: clipwright}
            - secretRef: {name: clipwright}
          ports:
            - {name: http, containerPort: 8080}
          startupProbe:
            httpGet: {path: /api/v1/health, port: http}
            periodSeconds: 2
            failureThreshold: 60
          readinessProbe:
            httpGet: {path: /api/v1/health, port: http}
            periodSeconds: 5
            timeoutSeconds: 5
          # Health does not ask the database, so an outage there restarts nothing. A pod that is ending is not probed
          # for life, so neither does the 503 of a drain.
          livenessProbe:
            httpGet: {path: /api/v1/health, port: http}
            periodSeconds: 10
            timeoutSeconds: 5
            failureThreshold: 6
          securityContext:
            allowPrivilegeEscalation: false
            capabilities: {drop: [ALL]}
            readOnlyRootFilesystem: true
          volumeMounts:
            - {name: copies, mountPath: /data}
            - {name: models, mountPath: /cache}
            - {name: scratch, mountPath: /tmp}
      # With no size limit, since a run that passed it would get each worker in turn evicted.
      volumes:
        - {name: copies, emptyDir: {}}
        - {name: models, emptyDir: {}}
        - {name: scratch, emptyDir: {}}
