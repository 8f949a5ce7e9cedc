# What the API's pods and the workers' have in common.
apiVersion: apps/v1
kind: Deployment
metadata:
  name: any
spec:
  template:
    spec:
      # Otherwise each Service adds variables, and one named eupas would set EUPAS_PORT.
      enableServiceLinks: false
      automountServiceAccountToken: false
      securityContext:
        runAsNonRoot: true
        runAsUser: 10001
        runAsGroup: 10001
        seccompProfile: { type: RuntimeDefault }
      initContainers:
        - name: first-training
          image: eupas
          command: [sh, -c, "until test -e checkpoint/manifest.json; do sleep 2; done"]
          resources:
            requests: { cpu: 10m, memory: 32Mi }
            limits: { memory: 32Mi }
          securityContext: &restricted
            allowPrivilegeEscalation: false
            readOnlyRootFilesystem: true
            capabilities: { drop: [ALL] }
          volumeMounts:
            - &checkpoint { name: checkpoint, mountPath: /data/checkpoint, readOnly: true }
      containers:
        - name: eupas
          image: eupas
          env:
            - name: REDIS_PASSWORD
              valueFrom:
                secretKeyRef: { name: eupas, key: redis-password }
            - name: EUPAS_REDIS_URL
              value: redis://:$(REDIS_PASSWORD)@redis:6379
            # Torch would start a thread for each of the node's cores.
            - name: OMP_NUM_THREADS
              valueFrom:
                resourceFieldRef: { resource: requests.cpu }
          securityContext: *restricted
          volumeMounts:
            - *checkpoint
            - { name: tmp, mountPath: /tmp }
      volumes:
        - name: checkpoint
          persistentVolumeClaim: { claimName: checkpoint }
        - name: tmp
          emptyDir: {}
