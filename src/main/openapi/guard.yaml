functions:
  check-database:
    description: Looks now for long transactions, lock waits, dead tuples, scarce connections, replication lag, and commits that a failover could lose.

schemas:
  DatabaseCheck:
    status: ["The severity of the worst finding, or `ok`.", warning]
    findings: ["The findings, worst first. Each kind lists its 50 worst cases."]
    notes: ["What the guard could not see, and risks that count only in a failover.", []]
  Finding:
    kind: ["What was found.", lock_wait]
    severity: ["How serious it is.", warning]
    detail: ["The facts. It never holds the text of a query.", "Process 4182 has waited 7.2s for a lock on public.stock, blocked by process 4107."]
    advice: ["What to do about it.", "Finish or end the blocker's transaction."]
    pid: ["The backend that it is about, if any.", 4182]
    blockedBy: ["The backends that it waits for, if any.", [4107]]
    table: ["The table that it is about, if any.", public.stock]
    slot: ["The replication slot that it is about, if any.", standby_1]
