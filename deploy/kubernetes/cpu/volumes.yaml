# city.toml and its files. Only training mounts it, so no serving pod can read a raw record.
apiVersion: v1
kind: PersistentVolumeClaim
metadata:
  name: inputs
spec:
  accessModes: [ReadWriteOnce]
  resources:
    requests: { storage: 20Gi }
---
apiVersion: v1
kind: PersistentVolumeClaim
metadata:
  name: checkpoint
spec:
  accessModes: [ReadWriteMany]
  resources:
    requests: { storage: 10Gi }
