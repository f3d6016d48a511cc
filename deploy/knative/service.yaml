# Dibs for producers and workers, who call it with an API key.
apiVersion: serving.knative.dev/v1
kind: Service
metadata:
  name: dibs
spec:
  template:
    metadata:
      annotations:
        autoscaling.knative.dev/min-scale: "0"
        # Each instance opens up to DIBS_POOL_SIZE + 1 connections.
        autoscaling.knative.dev/max-scale: "4"
    spec:
      containers:
        - image: example.com/dibs:2.0.0 # where you pushed the image of deploy/container/Dockerfile
          # The heap and the buffers, with about 100 MB for the program itself, must fit the limit.
          args: [-Xmx256m, "-XX:MaxDirectMemorySize=96m"]
          ports:
            - containerPort: 8080
          env:
            - name: DATABASE_URL
              valueFrom:
                secretKeyRef: {name: dibs, key: DATABASE_URL}
            - name: DIBS_API_KEYS
              valueFrom:
                secretKeyRef: {name: dibs, key: DIBS_API_KEYS}
            - name: DIBS_POOL_SIZE
              value: "8"
          readinessProbe:
            httpGet: {path: /q/health/ready}
            # With no period, Knative gives each probe 100 ms, and this one asks the database.
            periodSeconds: 1
            timeoutSeconds: 5
            failureThreshold: 3
          livenessProbe:
            httpGet: {path: /q/health/live}
            timeoutSeconds: 5
          resources:
            requests: {cpu: 100m, memory: 128Mi}
            limits: {memory: 512Mi}
          securityContext:
            runAsNonRoot: true
            allowPrivilegeEscalation: false
            capabilities: {drop: [ALL]}
