# Three nodes of one context on PostgreSQL. The secret `bank` has BAILIWICK_STORE and BAILIWICK_TOKEN.
apiVersion: apps/v1
kind: Deployment
metadata: { name: bank }
spec:
  replicas: 3
  strategy: { rollingUpdate: { maxSurge: 1, maxUnavailable: 0 } }
  selector: { matchLabels: { app: bank } }
  template:
    metadata: { labels: { app: bank } }
    spec:
      # A service named `bailiwick` would otherwise set BAILIWICK_ variables.
      enableServiceLinks: false
      containers:
        - name: bank
          image: bank
          envFrom: [{ secretRef: { name: bank } }]
          env:
            - { name: POD_IP, valueFrom: { fieldRef: { fieldPath: status.podIP } } }
            - { name: BAILIWICK_ADVERTISE, value: "http://$(POD_IP):7700" }
          startupProbe: { httpGet: { path: /healthz, port: 7700 }, periodSeconds: 2, failureThreshold: 300 }
          livenessProbe: { httpGet: { path: /healthz, port: 7700 } }
          readinessProbe: { httpGet: { path: /readyz, port: 7700 }, periodSeconds: 2 }
          # The service stops sending requests before the node stops taking them.
          lifecycle: { preStop: { sleep: { seconds: 5 } } }
          securityContext: { runAsNonRoot: true, readOnlyRootFilesystem: true, allowPrivilegeEscalation: false }
      terminationGracePeriodSeconds: 45
---
apiVersion: v1
kind: Service
metadata: { name: bank }
spec:
  selector: { app: bank }
  ports: [{ port: 7700 }]
