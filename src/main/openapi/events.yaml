# A route that is no function, so it is written out as OpenAPI. Its scope and errors are added to it.
routes:
  /events/{queue}:
    scope: enqueue
    description: >-
      Makes a job of a CloudEvent 1.0, in structured or binary mode. The payload is the event in its JSON form.
      A redelivery with the same `source` and `id` adds nothing while the job is retained.
    operation:
      operationId: enqueue-event
      parameters:
        - {name: queue, in: path, required: true, description: "The queue's name.", schema: {type: string}, example: placed-orders}
        - {name: ce-specversion, in: header, description: "Needed in binary mode.", schema: {const: "1.0"}, example: "1.0"}
        - {name: ce-type, in: header, description: "The event's type. Needed in binary mode.", schema: {type: string}, example: com.example.order.placed}
        - {name: ce-source, in: header, description: "The event's source. Needed in binary mode.", schema: {type: string}, example: /shop}
        - {name: ce-id, in: header, description: "The event's id. Needed in binary mode.", schema: {type: string}, example: order-17}
      requestBody:
        description: In structured mode the whole event, and in binary mode its data. The event must fit a payload, 1 MiB.
        content:
          application/cloudevents+json:
            schema:
              type: object
              required: [specversion, type, source, id]
              properties:
                specversion: {const: "1.0", description: The version of CloudEvents.}
                type: {type: string, description: "The event's type."}
                source: {type: string, description: "The event's source."}
                id: {type: string, description: "The event's id, unique in its source."}
                data: {description: "The event's data."}
            example: {specversion: "1.0", type: com.example.order.placed, source: /shop, id: order-17, data: {order: 17}}
          "*/*":
            schema: {}
            example: {order: 17}
      responses:
        "202": {description: The job is committed. There is no body.}
