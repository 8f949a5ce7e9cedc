# docs/containers.md has the steps, and makes the Secret `eupas`, which no file should hold.
apiVersion: kustomize.config.k8s.io/v1beta1
kind: Kustomization
namespace: eupas
resources: [volumes.yaml, redis.yaml, api.yaml, worker.yaml, retrain.yaml]
patches:
  - path: serving.yaml
    target: { kind: Deployment }
images:
  - { name: eupas, newName: registry.example.org/eupas, newTag: v1-cpu }
