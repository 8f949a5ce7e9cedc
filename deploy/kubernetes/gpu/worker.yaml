apiVersion: apps/v1
kind: Deployment
metadata:
  name: worker
spec:
  # An extra pod would wait for ever where no GPU is spare.
  strategy:
    rollingUpdate: { maxSurge: 0, maxUnavailable: 1 }
  template:
    spec:
      tolerations:
        - { key: nvidia.com/gpu, operator: Exists, effect: NoSchedule }
      containers:
        - name: eupas
          image: eupas-cuda
          command: [eupas, worker, checkpoint, --device, cuda]
          resources:
            limits: { nvidia.com/gpu: 1 }
