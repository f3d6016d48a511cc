# Dibs for Knative's sources and brokers, which cannot send an API key. It shares the database of
# the Service in service.yaml, and has no route from outside. Any pod that can reach it has the
# scopes below: in a shared cluster, limit that with your mesh's authorization policy.
apiVersion: serving.knative.dev/v1
kind: Service
metadata:
  name: dibs-events
  labels:
    networking.knative.dev/visibility: cluster-local
spec:
  template:
    metadata:
      annotations:
        autoscaling.knative.dev/min-scale: "0"
        autoscaling.knative.dev/max-scale: "2"
        # With the default of 60s, the tick of each minute would keep an instance up for ever.
        autoscaling.knative.dev/window: 10s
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
            - name: DIBS_AUTH
              value: none
            # The Triggers need enqueue, and the ping needs work.
            - name: DIBS_KEYLESS_SCOPES
              value: enqueue+work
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
