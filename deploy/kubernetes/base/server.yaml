apiVersion: apps/v1
kind: Deployment
metadata:
  name: carom-server
spec:
  selector:
    matchLabels: { app.kubernetes.io/name: carom, app.kubernetes.io/component: server }
  template:
    metadata:
      labels: { app.kubernetes.io/name: carom, app.kubernetes.io/component: server }
    spec:
      # With service links, the Service named carom would set CAROM_PORT to tcp://….
      enableServiceLinks: false
      automountServiceAccountToken: false
      terminationGracePeriodSeconds: 35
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
          args: [serve]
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
          env:
            # Named apart, so that a Secret without it stops the pod, and no replica makes up a token of its own.
            - name: CAROM_TOKEN
              valueFrom:
                secretKeyRef: { name: carom, key: CAROM_TOKEN }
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
            periodSeconds: 5
            timeoutSeconds: 5
