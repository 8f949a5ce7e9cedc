# The workers and the training take one NVIDIA GPU each. The API keeps the small CPU image.
apiVersion: kustomize.config.k8s.io/v1beta1
kind: Kustomization
resources: [../cpu]
patches:
  - path: worker.yaml
  - path: retrain.yaml
images:
  - { name: eupas-cuda, newName: registry.example.org/eupas, newTag: v1-cuda }
