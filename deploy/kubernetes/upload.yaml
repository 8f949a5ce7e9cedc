# A pod for `kubectl cp` to copy through. Delete it afterwards, to free the volume for training.
apiVersion: v1
kind: Pod
metadata:
  name: upload
  namespace: eupas
spec:
  restartPolicy: Never
  terminationGracePeriodSeconds: 1
  enableServiceLinks: false
  automountServiceAccountToken: false
  securityContext:
    runAsNonRoot: true
    runAsUser: 10001
    runAsGroup: 10001
    fsGroup: 10001
    seccompProfile: { type: RuntimeDefault }
  containers:
    - name: upload
      image: busybox:1.37
      command: [sleep, "86400"]
      resources:
        requests: { cpu: 100m, memory: 128Mi }
        limits: { memory: 128Mi }
      securityContext:
        allowPrivilegeEscalation: false
        readOnlyRootFilesystem: true
        capabilities: { drop: [ALL] }
      volumeMounts:
        - { name: inputs, mountPath: /inputs }
  volumes:
    - name: inputs
      persistentVolumeClaim: { claimName: inputs }
