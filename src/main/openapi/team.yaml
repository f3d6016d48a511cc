functions:
  get-key:
    description: Says what the caller's key allows. Every key has the scope `any`.

schemas:
  Key:
    scopes: ["As the key lists them. `admin` includes the others.", [read, manage]]
    prefix: ["What each queue, schedule, workflow and account that the key reaches starts with. Null if it reaches all.", billing/]
    fingerprint: ["Names the key in audit lines: the first 16 hex digits of its SHA-256. Null for a caller with no key.", 3f2a9c41d07be815]
