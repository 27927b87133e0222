# The number of replicas is left to `kubectl scale`, or to KEDA. On SIGTERM a worker hands its work back.
apiVersion: apps/v1
kind: Deployment
metadata:
  name: carom-worker
spec:
  selector:
    matchLabels: { app.kubernetes.io/name: carom, app.kubernetes.io/component: worker }
  template:
    metadata:
      labels: { app.kubernetes.io/name: carom, app.kubernetes.io/component: worker }
    spec:
      # With service links, the Service named carom would set CAROM_PORT to tcp://….
      enableServiceLinks: false
      automountServiceAccountToken: false
      terminationGracePeriodSeconds: 30
      securityContext:
        runAsNonRoot: true
        runAsUser: 10001
        runAsGroup: 10001
        fsGroup: 10001
        fsGroupChangePolicy: OnRootMismatch
        seccompProfile:
          type: RuntimeDefault
      volumes:
        - name: data
          emptyDir: {}
        - name: tmp
          emptyDir: {}
      containers:
        - name: carom
          image: carom
          args: [worker]
          envFrom:
            - configMapRef:
                name: carom
            - secretRef:
                name: carom
          # Carom sizes its threads and its memory budget by the limits.
          resources:
            requests: { cpu: "2", memory: 8Gi }
            limits: { cpu: "4", memory: 8Gi }
          securityContext:
            allowPrivilegeEscalation: false
            readOnlyRootFilesystem: true
            capabilities:
              drop: [ALL]
          volumeMounts:
            - { name: data, mountPath: /data }
            - { name: tmp, mountPath: /tmp }
          # Its probes and its metrics. No Service leads to it.
          ports:
            - { name: http, containerPort: 8080 }
          startupProbe:
            httpGet: { path: /healthz, port: http }
            periodSeconds: 2
            failureThreshold: 60
          livenessProbe:
            httpGet: { path: /healthz, port: http }
            timeoutSeconds: 5
            failureThreshold: 6
          readinessProbe:
            httpGet: { path: /readyz, port: http }
            timeoutSeconds: 5
