// Generated from the OpenAPI document by `src/openapi/generate`. Do not edit.

type Fields = Record<string, unknown>;

interface Rule {
  /** The field whose record or records the rule is about. Without it, the rule is about the request. */
  each?: string;
  /** One of these fields must be given. */
  needs: string[];
  /** No field may have one of its values here. */
  unless: Record<string, string[]>;
}

const RULES = new Map<string, Rule>([
  ["cancel-job", {"needs":[],"unless":{}}],
  ["cancel-workflow", {"needs":[],"unless":{}}],
  ["check-database", {"needs":[],"unless":{}}],
  ["checkpoint", {"needs":[],"unless":{}}],
  ["claim", {"needs":["requestId"],"unless":{}}],
  ["complete", {"each":"next","needs":["requestId"],"unless":{}}],
  ["complete-batch", {"each":"next","needs":["requestId"],"unless":{}}],
  ["enqueue", {"needs":["key","unique","oncePer"],"unless":{"replace":["true"],"keyUntil":["started","ended"]}}],
  ["enqueue-batch", {"each":"jobs","needs":["key","unique","oncePer"],"unless":{"replace":["true"],"keyUntil":["started","ended"]}}],
  ["fail", {"needs":[],"unless":{}}],
  ["fail-batch", {"needs":[],"unless":{}}],
  ["get-activity", {"needs":[],"unless":{}}],
  ["get-balance", {"needs":[],"unless":{}}],
  ["get-job", {"needs":[],"unless":{}}],
  ["get-key", {"needs":[],"unless":{}}],
  ["get-queue", {"needs":[],"unless":{}}],
  ["get-schedule", {"needs":[],"unless":{}}],
  ["get-workflow", {"needs":[],"unless":{}}],
  ["heartbeat", {"needs":[],"unless":{}}],
  ["list-accounts", {"needs":[],"unless":{}}],
  ["list-balances", {"needs":[],"unless":{}}],
  ["list-executors", {"needs":[],"unless":{}}],
  ["list-gains", {"needs":[],"unless":{}}],
  ["list-jobs", {"needs":[],"unless":{}}],
  ["list-queues", {"needs":[],"unless":{}}],
  ["list-schedules", {"needs":[],"unless":{}}],
  ["list-snapshots", {"needs":[],"unless":{}}],
  ["list-transactions", {"needs":[],"unless":{}}],
  ["list-workflows", {"needs":[],"unless":{}}],
  ["pause-schedule", {"needs":[],"unless":{}}],
  ["post-transaction", {"needs":["key"],"unless":{}}],
  ["post-transaction-batch", {"each":"transactions","needs":["key"],"unless":{}}],
  ["post-transfer", {"needs":["key"],"unless":{}}],
  ["preview-schedule", {"needs":[],"unless":{}}],
  ["reap", {"needs":[],"unless":{}}],
  ["resume-schedule", {"needs":[],"unless":{}}],
  ["set-progress", {"needs":[],"unless":{}}],
  ["set-queue", {"needs":[],"unless":{}}],
  ["set-schedule", {"needs":[],"unless":{}}],
  ["set-schedules", {"needs":[],"unless":{}}],
  ["signal-workflow", {"needs":[],"unless":{}}],
  ["start-workflow", {"needs":["key"],"unless":{}}],
  ["tick", {"needs":[],"unless":{}}],
  ["verify-ledger", {"needs":[],"unless":{}}],
]);

/** Whether the call has its effect once, however often it is made. */
export function isRepeatable(name: string, request: object): boolean {
  const rule = RULES.get(name);
  if (!rule) return false;
  const records = [rule.each ? ((request as Fields)[rule.each] ?? []) : request].flat() as Array<Fields | null>;
  return records.every(
    (record) =>
      (rule.needs.length === 0 || rule.needs.some((field) => (record?.[field] ?? false) !== false)) &&
      !Object.entries(rule.unless).some(([field, values]) => values.includes(String(record?.[field]).toLowerCase())),
  );
}
