# Generated from the OpenAPI document by `src/openapi/generate`. Do not edit.
from collections.abc import Mapping
from typing import Any

# For each function: the field whose record or records the rule is about, or None for the request itself; the fields of
# which one must be given; and the values that fields may not have.
_RULES: dict[str, tuple[str | None, list[str], dict[str, list[str]]]] = {
    "cancel-job": (None, [], {}),
    "cancel-workflow": (None, [], {}),
    "check-database": (None, [], {}),
    "checkpoint": (None, [], {}),
    "claim": (None, ["requestId"], {}),
    "complete": ("next", ["requestId"], {}),
    "complete-batch": ("next", ["requestId"], {}),
    "enqueue": (None, ["key","unique","oncePer"], {"replace":["true"],"keyUntil":["started","ended"]}),
    "enqueue-batch": ("jobs", ["key","unique","oncePer"], {"replace":["true"],"keyUntil":["started","ended"]}),
    "fail": (None, [], {}),
    "fail-batch": (None, [], {}),
    "get-activity": (None, [], {}),
    "get-balance": (None, [], {}),
    "get-job": (None, [], {}),
    "get-key": (None, [], {}),
    "get-queue": (None, [], {}),
    "get-schedule": (None, [], {}),
    "get-workflow": (None, [], {}),
    "heartbeat": (None, [], {}),
    "list-accounts": (None, [], {}),
    "list-balances": (None, [], {}),
    "list-executors": (None, [], {}),
    "list-gains": (None, [], {}),
    "list-jobs": (None, [], {}),
    "list-queues": (None, [], {}),
    "list-schedules": (None, [], {}),
    "list-snapshots": (None, [], {}),
    "list-transactions": (None, [], {}),
    "list-workflows": (None, [], {}),
    "pause-schedule": (None, [], {}),
    "post-transaction": (None, ["key"], {}),
    "post-transaction-batch": ("transactions", ["key"], {}),
    "post-transfer": (None, ["key"], {}),
    "preview-schedule": (None, [], {}),
    "reap": (None, [], {}),
    "resume-schedule": (None, [], {}),
    "set-progress": (None, [], {}),
    "set-queue": (None, [], {}),
    "set-schedule": (None, [], {}),
    "set-schedules": (None, [], {}),
    "signal-workflow": (None, [], {}),
    "start-workflow": (None, ["key"], {}),
    "tick": (None, [], {}),
    "verify-ledger": (None, [], {}),
}


def is_repeatable(name: str, request: Mapping[str, Any]) -> bool:
    """Whether the call has its effect once, however often it is made. The request has the API's own field names."""
    if name not in _RULES:
        return False
    each, needs, unless = _RULES[name]
    records: Any = request.get(each) if each else request
    if records is None:
        return True
    return all(
        isinstance(record, Mapping)
        and (not needs or any(record.get(field) not in (None, False) for field in needs))
        and not any(str(record.get(field)).lower() in values for field, values in unless.items())
        for record in (records if isinstance(records, list | tuple) else [records])
    )
