# The first training is this too: kubectl -n eupas create job first --from cronjob/retrain
apiVersion: batch/v1
kind: CronJob
metadata:
  name: retrain
spec:
  schedule: "0 3 2 * *"
  timeZone: Etc/UTC
  concurrencyPolicy: Forbid
  jobTemplate:
    spec:
      backoffLimit: 2
      # A run that hung would otherwise hold back every later one.
      activeDeadlineSeconds: 43200
      template:
        spec:
          restartPolicy: Never
          enableServiceLinks: false
          automountServiceAccountToken: false
          securityContext:
            runAsNonRoot: true
            runAsUser: 10001
            runAsGroup: 10001
            fsGroup: 10001
            fsGroupChangePolicy: OnRootMismatch
            seccompProfile: { type: RuntimeDefault }
          initContainers:
            - name: build
              image: eupas
              command: [eupas, build, inputs/city.toml, -o, city]
              env: &threads
                - name: OMP_NUM_THREADS
                  valueFrom:
                    resourceFieldRef: { resource: requests.cpu }
              resources:
                requests: { cpu: 2, memory: 2Gi }
                limits: { memory: 4Gi }
              securityContext: &restricted
                allowPrivilegeEscalation: false
                readOnlyRootFilesystem: true
                capabilities: { drop: [ALL] }
              volumeMounts:
                - { name: inputs, mountPath: /data/inputs, readOnly: true }
                - { name: city, mountPath: /data/city }
                - { name: tmp, mountPath: /tmp }
          containers:
            - name: eupas
              image: eupas
              command: [eupas, train, city, -o, checkpoint]
              env: *threads
              resources:
                requests: { cpu: 2, memory: 4Gi }
                limits: { memory: 12Gi }
              securityContext: *restricted
              volumeMounts:
                - { name: city, mountPath: /data/city, readOnly: true }
                - { name: checkpoint, mountPath: /data/checkpoint }
                - { name: tmp, mountPath: /tmp }
          volumes:
            - name: inputs
              persistentVolumeClaim: { claimName: inputs }
            - name: checkpoint
              persistentVolumeClaim: { claimName: checkpoint }
            - { name: city, emptyDir: {} }
            - { name: tmp, emptyDir: {} }
