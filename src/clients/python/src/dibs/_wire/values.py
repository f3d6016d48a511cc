"""Between Python's names and values and those on the wire."""

import dataclasses
import datetime as dt
import json
import math
import re
from collections.abc import Mapping
from decimal import Decimal
from functools import lru_cache
from typing import Any
from uuid import UUID

from .._functions import FIELDS, RECORDS
from ..api import Duration

_LONGEST_INT = 4300
_UNIT_SECONDS = {"d": 86400, "h": 3600, "m": 60, "s": 1, "ms": 0.001}
_DURATION = re.compile(r"(\d+(\.\d+)?(d|h|ms|m|s))+|p(?=.*\d)(\d+d)?(t(\d+h)?(\d+m)?(\d+(\.\d+)?s)?)?")


def seconds(name: str, duration: Duration) -> float:
    """Reads a duration in any form that Dibs takes."""
    if isinstance(duration, dt.timedelta):
        duration = duration.total_seconds()
    if isinstance(duration, int | float) and 0 <= duration < math.inf:
        return duration
    text = str(duration).lower()
    if not _DURATION.fullmatch(text):
        raise ValueError(f'{name} must be a timedelta, seconds, or text such as "500ms" or "1h30m", not {duration!r}')
    return sum(float(count) * _UNIT_SECONDS[unit] for count, unit in re.findall(r"([\d.]+)(d|h|ms|m|s)", text))


def _plain(value: object) -> object:
    if isinstance(value, dt.timedelta):
        return value.total_seconds()
    if isinstance(value, dt.date):
        return value.isoformat()
    if isinstance(value, Decimal):
        return format(value, "f")
    if isinstance(value, UUID):
        return str(value)
    if isinstance(value, Mapping):
        return dict(value)
    if dataclasses.is_dataclass(value) and not isinstance(value, type | BaseException):
        return {field.name: getattr(value, field.name) for field in dataclasses.fields(value)}
    raise TypeError(f"JSON cannot hold a {type(value).__name__}")


_encode = json.JSONEncoder(allow_nan=False, ensure_ascii=False, separators=(",", ":"), default=_plain).encode


def to_json(value: object) -> bytes:
    # A lone surrogate has no UTF-8, but its backslash form is also its JSON escape.
    return _encode(value).encode(errors="backslashreplace")


def parse_object(text: bytes) -> dict[str, Any] | None:
    try:
        value = json.loads(text, parse_int=_integer)
    except ValueError:
        return None
    return value if isinstance(value, dict) else None


def _integer(digits: str) -> int | Decimal:
    # An application may set int() to refuse text of over 640 digits, which would make a whole claim unreadable.
    if len(digits) <= 640:
        return int(digits)
    # Making an int takes time that grows with the square of its length, with the GIL held. A Decimal is as exact.
    exact = Decimal(digits)
    return int(exact) if exact.adjusted() < _LONGEST_INT else exact


def instant(text: str) -> dt.datetime:
    # Python 3.10 reads no Z, and only 3 or 6 places.
    padded = re.sub(r"\.(\d+)", lambda places: f".{places[1]:0<6.6}", text)
    return dt.datetime.fromisoformat(padded.replace("Z", "+00:00"))


def request_to_wire(function: str, request: Mapping[str, object]) -> Any:
    return to_wire(RECORDS[function][0], request)


def to_wire(kind: str | None, value: Any, name: str = "") -> Any:
    """Renames the fields of a record, and of the records in it. Payloads and results pass as they are."""
    if kind == "decimal" and isinstance(value, float):
        raise TypeError(f"{name} must be a Decimal, an int or a str: a float is not exact")
    if kind is not None and isinstance(value, list | tuple):
        return [to_wire(kind, item, name) for item in value]
    if kind is None or not isinstance(value, Mapping):
        return value
    kinds = FIELDS.get(kind, {})
    return {_camel(field): to_wire(kinds.get(_camel(field)), item, field) for field, item in value.items()}


def from_wire(kind: str | None, value: Any) -> Any:
    if kind is None or value is None:
        return value
    if isinstance(value, list):
        return [from_wire(kind, item) for item in value]
    if isinstance(value, dict):
        kinds = FIELDS.get(kind, {})
        return {_snake(field): from_wire(kinds.get(field), item) for field, item in value.items()}
    return (
        Decimal(value) if kind == "decimal" else instant(value) if kind == "instant" else dt.date.fromisoformat(value)
    )


@lru_cache(1024)
def _camel(name: str) -> str:
    return re.sub(r"_(.?)", lambda letter: letter[1].upper(), name)


@lru_cache(1024)
def _snake(name: str) -> str:
    return "from_" if name == "from" else re.sub(r"[A-Z]", lambda letter: f"_{letter[0].lower()}", name)
