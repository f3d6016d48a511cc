import contextlib
import email.utils
import gzip
import http.client
import os
import socket
import ssl
import time
import weakref
import zlib
from collections import deque
from typing import Any
from urllib.parse import quote, urlsplit

from .._errors import DibsError
from .values import parse_object

# A server or a NAT may drop an idle connection at any moment, and a request sent on it has an unknown outcome.
LONGEST_IDLE = 4
CONNECT_TIMEOUT = 5

# A field that Dibs' reply to each of a worker's calls always has. It tells that reply from a proxy's page in JSON.
_TELLTALES = {
    **dict.fromkeys(("claim", "complete-batch", "fail-batch", "release-batch"), "jobs"),
    **dict.fromkeys(("complete", "fail", "release"), "id"),
    "heartbeat": "claims",
    "checkpoint": "created",
    "set-progress": "cancelRequested",
}


class Abort:
    """Lets another thread cut a call short."""

    def __init__(self) -> None:
        self.requested = False
        self.socket: socket.socket | None = None

    def __call__(self) -> None:
        self.requested = True
        if connected := self.socket:
            with contextlib.suppress(OSError):
                socket.socket.shutdown(connected, socket.SHUT_RDWR)


class Transport:
    """Makes one try at a call, on a kept connection. Threads may share it, and it survives a fork."""

    def __init__(self, url: str, api_key: str | None) -> None:
        parts = urlsplit(url)
        if parts.scheme not in ("http", "https") or not parts.hostname or "@" in parts.netloc:
            raise ValueError("the URL of Dibs must start with http:// or https://, and hold no user or password")
        if api_key and not (api_key.isascii() and api_key.isprintable()):
            raise ValueError("an API key may hold only printable ASCII")
        self._url = url
        self.origin = f"{parts.scheme}://{parts.netloc}"
        self._host = parts.netloc
        self._path = parts.path.rstrip("/")
        self.tls = ssl.create_default_context() if parts.scheme == "https" else None
        self.headers = {"Content-Type": "application/json", "Accept-Encoding": "gzip"}
        self._dibs_has_answered = False
        if api_key:
            self.headers["Authorization"] = f"Bearer {api_key}"
        self._idle: deque[tuple[http.client.HTTPConnection, int, float]] = deque()
        weakref.finalize(self, _close_all, self._idle)

    def send(
        self, name: str, body: bytes, timeout: float, *, traceparent: str | None = None, abort: Abort | None = None
    ) -> dict[str, Any]:
        try:
            connection = self._kept_connection() or self._connect(timeout)
        except OSError as error:
            raise self.unreachable(error) from error
        headers = {**self.headers, "traceparent": traceparent} if traceparent else self.headers
        abort = abort or Abort()
        abort.socket = connection.sock
        try:
            if abort.requested:
                raise ConnectionAbortedError("the call was cut short")
            connection.sock.settimeout(timeout)
            # A server that refuses a request as too large may hang up before the end of it. Its reply says why.
            with contextlib.suppress(BrokenPipeError, ConnectionResetError):
                connection.request("POST", self.path_of(name), body, headers)
            response = connection.getresponse()
            reply = response.read()
            if response.getheader("Content-Encoding", "").lower() == "gzip":
                reply = gzip.decompress(reply)
        except (OSError, http.client.HTTPException, EOFError, zlib.error) as error:
            connection.close()
            raise self.unanswered(error) from error
        finally:
            abort.socket = None
        if connection.sock:
            # The wall clock is used since it goes on while a machine or a serverless function is suspended.
            self._idle.append((connection, os.getpid(), time.time()))
        return self.read(name, response.status, response.getheader("Retry-After", "0"), reply)

    def path_of(self, name: str) -> str:
        return f"{self._path}/{quote(name, safe='')}"

    def unreachable(self, cause: Exception) -> DibsError:
        return DibsError(0, "unavailable", f"could not connect to {self._url}: {str(cause) or repr(cause)}")

    def unanswered(self, cause: Exception) -> DibsError:
        detail = f"no reply from {self._url}: {str(cause) or repr(cause)}"
        return DibsError(0, "unavailable", detail, outcome_unknown=True)

    def _kept_connection(self) -> http.client.HTTPConnection | None:
        with contextlib.suppress(IndexError):
            while True:
                connection, pid, since = self._idle.pop()
                if pid == os.getpid() and 0 <= time.time() - since < LONGEST_IDLE and _is_open(connection.sock):
                    return connection
                connection.close()
        return None

    def _connect(self, timeout: float) -> http.client.HTTPConnection:
        timeout = min(timeout, CONNECT_TIMEOUT)
        connection = (
            http.client.HTTPSConnection(self._host, timeout=timeout, context=self.tls)
            if self.tls
            else http.client.HTTPConnection(self._host, timeout=timeout)
        )
        connection.connect()
        return connection

    def read(self, name: str, status: int, retry_after_header: str, body: bytes) -> dict[str, Any]:
        """Returns Dibs' reply, or raises what the response means."""
        reply = parse_object(body)
        if status == 200 and reply is not None and (name not in _TELLTALES or _TELLTALES[name] in reply):
            self._dibs_has_answered = True
            return reply
        retry_after = _seconds_until(retry_after_header)
        if reply and _is_refusal(status, reply):
            self._dibs_has_answered = True
            unknown = status >= 500 and reply["code"] not in ("timeout", "overloaded")
            raise DibsError(status, reply["code"], reply["detail"], unknown, retry_after)
        detail = f"{self._url} answered {status}, and not as Dibs does: {body[:200].decode(errors='replace')}"
        if status in (413, 429):
            # A gateway gives these in place of passing the request on, so nothing was written.
            raise DibsError(status, "too_large" if status == 413 else "unavailable", detail, False, retry_after)
        # Until Dibs has answered here, a stranger's 404 most likely means a wrong URL. Afterwards it means an outage.
        is_outage = self._dibs_has_answered or status == 408 or status >= 502
        raise DibsError(status, "unavailable" if is_outage else "no_reply", detail, True, retry_after)


def _is_refusal(status: int, reply: dict[str, Any]) -> bool:
    return status >= 400 and isinstance(reply.get("code"), str) and isinstance(reply.get("detail"), str)


def _is_open(idle: socket.socket) -> bool:
    """An idle connection has nothing to read, unless the server has closed it."""
    idle.settimeout(0)
    try:
        idle.recv(1)
    except OSError as error:
        return isinstance(error, BlockingIOError | ssl.SSLWantReadError)
    return False


def _close_all(idle: deque[tuple[http.client.HTTPConnection, int, float]]) -> None:
    while idle:
        idle.pop()[0].close()


def _seconds_until(retry_after: str) -> float:
    """Reads a Retry-After header, which is whole seconds or an HTTP date. Anything else counts as none."""
    if retry_after.strip().isdecimal():
        return float(retry_after)
    try:
        date = email.utils.parsedate_tz(retry_after)
        return max(0, email.utils.mktime_tz(date) - time.time()) if date else 0
    except (ValueError, OverflowError):
        return 0
