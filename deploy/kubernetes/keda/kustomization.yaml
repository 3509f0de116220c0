# The base, with workers scaled by the runs that wait for one. Needs KEDA 2.20 or later.
apiVersion: kustomize.config.k8s.io/v1beta1
kind: Kustomization
namespace: clipwright

resources:
  - ../base
  - scaled-object.yaml

patches:
  # KEDA makes its own.
  - patch: |
      $patch: delete
      apiVersion: autoscaling/v2
      kind: HorizontalPodAutoscaler
      metadata: {name: clipwright-worker, namespace: clipwright}
