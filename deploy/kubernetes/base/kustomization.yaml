# Servers and workers, for a PostgreSQL, a bucket and a Temporal that you run. See docs/deploy.md.
apiVersion: kustomize.config.k8s.io/v1beta1
kind: Kustomization
namespace: clipwright

resources:
  - server.yaml
  - worker.yaml

patches:
  - path: pod.yaml
    target: {kind: Deployment}

labels:
  - pairs: {app.kubernetes.io/name: clipwright}
    includeSelectors: true

images:
  - name: clipwright
    newName: clipwright
    newTag: 0.1.0

# What is secret goes in the Secret `clipwright`, which is made apart from these files.
configMapGenerator:
  - name: clipwright
    literals:
      - AWS_REGION=us-east-1
      - CLIPWRIGHT_BUCKET_URL=s3://YOUR-BUCKET/clipwright
      - CLIPWRIGHT_HOSTS=clipwright,clipwright.clipwright,clipwright.clipwright.svc,clipwright.clipwright.svc.cluster.local
      - CLIPWRIGHT_PUBLIC_URL=http://clipwright.clipwright.svc:8080
      - CLIPWRIGHT_TEMPORAL_URL=http://temporal-frontend.temporal.svc:7233
