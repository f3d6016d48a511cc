functions:
  get-key:
    description: Says what the caller's key allows. Every key has the scope `any`.

schemas:
  Key:
    scopes: ["As the key lists them. `admin` includes the others.", [read, manage]]
    prefix: ["What each queue, schedule, workflow and account that the key reaches starts with. Null if it reaches all.", billing/]
