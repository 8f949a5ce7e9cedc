# A worker has no port to probe. The API's /readyz and /metrics report on it.
apiVersion: apps/v1
kind: Deployment
metadata:
  name: worker
spec:
  replicas: 2
  selector:
    matchLabels: { app: worker }
  template:
    metadata:
      labels: { app: worker }
    spec:
      containers:
        - name: eupas
          command: [eupas, worker, checkpoint]
          resources:
            requests: { cpu: 2, memory: 2Gi }
            limits: { memory: 8Gi }
