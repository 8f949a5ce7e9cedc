apiVersion: batch/v1
kind: CronJob
metadata:
  name: retrain
spec:
  jobTemplate:
    spec:
      template:
        spec:
          tolerations:
            - { key: nvidia.com/gpu, operator: Exists, effect: NoSchedule }
          containers:
            - name: eupas
              image: eupas-cuda
              command: [eupas, train, city, -o, checkpoint, --device, cuda]
              resources:
                limits: { nvidia.com/gpu: 1 }
