import asyncio
import base64
import contextvars
import hmac
import logging
import re
import threading
import time
from collections.abc import Awaitable, Callable, Coroutine, Iterable, Mapping, MutableMapping, Sequence
from http import HTTPStatus
from typing import Any, TypeAlias

from ._errors import DibsError
from ._loop.attempt import Attempt
from ._loop.outcome import Outcome
from ._loop.route import Await, Route
from ._loop.threads import in_thread
from ._wire.retries import Reply, Send, is_outage, retrying
from ._wire.values import parse_object, to_json

_TOLERANCE = 300
# More than Dibs ever sends. A longer body is cut there, and so fails its signature.
_LARGEST_BODY = 8 << 20
_PATIENCE = 10

_Message: TypeAlias = MutableMapping[str, Any]
_Receive: TypeAlias = Callable[[], Awaitable[_Message]]
_Transmit: TypeAlias = Callable[[_Message], Awaitable[None]]
WsgiApp: TypeAlias = Callable[[dict[str, Any], Callable[..., Any]], Iterable[bytes]]
AsgiApp: TypeAlias = Callable[[_Message, _Receive, _Transmit], Awaitable[None]]

log = logging.getLogger("dibs")


class PushReceiver:
    """Checks the Standard Webhooks signature of pushed jobs, and runs their handlers. It is an ASGI application."""

    def __init__(self, secrets: Sequence[str], routes: Mapping[str, Route], send: Send) -> None:
        if not secrets:
            raise ValueError("a push application needs the queue's secret")
        self._keys = [_key(secret) for secret in secrets]
        self._routes = routes
        self._send = send

    def wsgi(self, environ: dict[str, Any], start_response: Callable[..., Any]) -> Iterable[bytes]:
        headers = {name[5:].lower().replace("_", "-"): value for name, value in environ.items() if name[:5] == "HTTP_"}
        length = str(environ.get("CONTENT_LENGTH"))
        unstated = _LARGEST_BODY if environ.get("wsgi.input_terminated") else 0
        request = environ["wsgi.input"].read(min(int(length), _LARGEST_BODY) if length.isdecimal() else unstated)
        status, body = self._answer(headers, request, lambda handling, _: asyncio.run(handling))
        start_response(f"{status} {HTTPStatus(status).phrase}", _headers(status, body))
        return [body]

    async def __call__(self, scope: _Message, receive: _Receive, send: _Transmit) -> None:
        if scope["type"] != "http":
            return
        headers = {name.decode("latin-1"): value.decode("latin-1") for name, value in scope["headers"]}
        request = bytearray()
        while len(request) < _LARGEST_BODY:
            message = await receive()
            request += message.get("body", b"")
            if not message.get("more_body"):
                break
        loop = asyncio.get_running_loop()

        def wait_for(handling: Coroutine[Any, Any, Any], _withdraw: object) -> Any:
            return asyncio.run_coroutine_threadsafe(handling, loop).result()

        status, body = await in_thread(lambda: self._answer(headers, bytes(request), wait_for))
        encoded = [(name.encode(), value.encode()) for name, value in _headers(status, body)]
        await send({"type": "http.response.start", "status": status, "headers": encoded})
        await send({"type": "http.response.body", "body": body})

    def _answer(self, headers: Mapping[str, str], body: bytes, wait_for: Await) -> tuple[int, bytes]:
        if not self._is_signed(headers, body):
            return 401, b"the signature is missing, wrong or too old"
        claimed = parse_object(body)
        if not claimed or "receipt" not in claimed:
            return 400, b"the body is not a job"
        # A push does not say how long its lease is, so its signed timestamp stands in for the database's clock.
        job = Attempt(claimed, self._send, lambda _: int(headers["webhook-timestamp"]), _PATIENCE)
        route = self._routes.get(job.queue)
        if not route:
            return 404, f"there is no handler for the queue {job.queue}".encode()
        timer = threading.Timer(route.timeout or 0, job.stop, ["timed_out"])
        if route.timeout:
            timer.start()
        outcome = contextvars.copy_context().run(route.run, [job], wait_for)[job]
        timer.cancel()
        if outcome.only_if_held and self._has_ended(job):
            return 200, b""
        return self._report(job, outcome)

    def _report(self, job: Attempt, outcome: Outcome) -> tuple[int, bytes]:
        """A result or an ordinary failure travels in the reply. All else is a call, and Dibs ignores the reply."""
        if outcome.kind == "fail":
            log.warning("%s failed: %s", job, outcome.error)
        if outcome.kind == "complete" and not outcome.effects:
            return 200, outcome.result
        if outcome.kind == "fail" and outcome.retry:
            return 500, outcome.error.encode(errors="replace")
        if outcome.kind == "lost":
            return 409, b"the claim was lost"
        try:
            self._call(outcome.kind, b"{%s}" % outcome.fields(job.receipt))
        except DibsError as error:
            if instead := outcome.after_refusal(error):
                return self._report(job, instead)
            return 500, f"could not {outcome.kind} the job: {error}\n{outcome.error}".encode(errors="replace")
        return 200, b""

    def _has_ended(self, job: Attempt) -> bool:
        """In doubt it says no: a 200 would complete a job that is still held, while a 500 cannot harm an ended one."""
        try:
            return not self._call("heartbeat", to_json({"receipts": [job.receipt]}))["claims"][0]["held"]
        except DibsError:
            return False

    def _call(self, name: str, body: bytes) -> Reply:
        deadline = time.monotonic() + _PATIENCE
        return retrying(
            lambda: self._send(name, body, _PATIENCE),
            lambda error: is_outage(error) and time.monotonic() + error.retry_after < deadline,
        )

    def _is_signed(self, headers: Mapping[str, str], body: bytes) -> bool:
        timestamp = headers.get("webhook-timestamp", "")
        if not re.fullmatch(r"[0-9]{1,12}", timestamp) or abs(time.time() - int(timestamp)) > _TOLERANCE:
            return False
        signed = f"{headers.get('webhook-id')}.{timestamp}.".encode() + body
        expected = [b"v1," + base64.b64encode(hmac.digest(key, signed, "sha256")) for key in self._keys]
        given = headers.get("webhook-signature", "").encode().split()
        return any(hmac.compare_digest(ours, theirs) for ours in expected for theirs in given)


def _key(secret: str) -> bytes:
    found = re.fullmatch(r"whsec_([A-Za-z0-9+/]{4,})=*", secret.strip())
    if not found or len(found[1]) % 4 == 1:
        raise ValueError("a push secret is whsec_ and then Base64")
    return base64.b64decode(found[1] + "==")


def _headers(status: int, body: bytes) -> list[tuple[str, str]]:
    kind = "application/json" if status == 200 else "text/plain; charset=utf-8"
    return [("content-type", kind), ("content-length", str(len(body)))]
