# Knative's default Broker keeps events in memory, and loses them when its pod restarts. This one
# needs Knative's Kafka broker installed; any other durable class will do as well.
apiVersion: eventing.knative.dev/v1
kind: Broker
metadata:
  name: dibs
  annotations:
    eventing.knative.dev/broker.class: Kafka
spec:
  config: {apiVersion: v1, kind: ConfigMap, name: kafka-broker-config, namespace: knative-eventing}
---
# An event of type dibs.enqueue calls that function. Add a Trigger for each function that
# senders may call.
apiVersion: eventing.knative.dev/v1
kind: Trigger
metadata:
  name: dibs-enqueue
spec:
  broker: dibs
  filter:
    attributes: {type: dibs.enqueue}
  subscriber:
    ref: {apiVersion: serving.knative.dev/v1, kind: Service, name: dibs-events}
  delivery:
    retry: 8
    backoffPolicy: exponential
    backoffDelay: PT1S
    deadLetterSink:
      ref: {apiVersion: serving.knative.dev/v1, kind: Service, name: dibs-dead-letters}
---
# An event of your own becomes a job in the queue "orders".
apiVersion: eventing.knative.dev/v1
kind: Trigger
metadata:
  name: dibs-orders
spec:
  broker: dibs
  filter:
    attributes: {type: com.example.order.placed}
  subscriber:
    ref: {apiVersion: serving.knative.dev/v1, kind: Service, name: dibs-events}
    uri: /events/orders
  delivery:
    retry: 8
    backoffPolicy: exponential
    backoffDelay: PT1S
    deadLetterSink:
      ref: {apiVersion: serving.knative.dev/v1, kind: Service, name: dibs-dead-letters}
---
# Writes each undelivered event to its log. Replace it with a sink that stores them, other than
# Dibs: one cause of dead letters is that its database is down.
apiVersion: serving.knative.dev/v1
kind: Service
metadata:
  name: dibs-dead-letters
  labels:
    networking.knative.dev/visibility: cluster-local
spec:
  template:
    spec:
      containers:
        - image: gcr.io/knative-releases/knative.dev/eventing/cmd/event_display
