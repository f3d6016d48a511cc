"""What the tests share. Most need a server: DIBS_URL, DIBS_API_KEY and DATABASE_URL."""

import http.client
import json
import logging
import os
import threading
import time
import unittest
import uuid
from collections.abc import Callable
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from typing import Any, NamedTuple
from urllib.parse import urlsplit

from dibs import Dibs, DibsError, Worker, api

dibs = Dibs()
logging.getLogger("dibs").setLevel(logging.CRITICAL)


class Answer(NamedTuple):
    status: int
    body: bytes
    headers: tuple[tuple[str, str], ...] = ()


class Gateway(ThreadingHTTPServer):
    """Passes calls on to Dibs and records them. `intercept` may answer in Dibs' place."""

    def __init__(self, intercept: Callable[[str], Answer | None] = lambda name: None) -> None:
        self.intercept = intercept
        self.calls: list[tuple[str, dict[str, Any]]] = []
        self.accepted_encodings: set[str] = set()
        gateway = self

        class Handler(BaseHTTPRequestHandler):
            def do_POST(self) -> None:
                body = self.rfile.read(int(self.headers["Content-Length"]))
                gateway.calls.append((self.path[1:], json.loads(body)))
                gateway.accepted_encodings.add(self.headers["Accept-Encoding"])
                answer = gateway.intercept(self.path[1:]) or self.forward(body)
                self.send_response_only(answer.status)
                for header in answer.headers:
                    self.send_header(*header)
                self.end_headers()
                self.wfile.write(answer.body)

            def forward(self, body: bytes) -> Answer:
                server = http.client.HTTPConnection(urlsplit(os.environ["DIBS_URL"]).netloc)
                try:
                    server.request("POST", self.path, body, {"Authorization": self.headers["Authorization"]})
                    reply = server.getresponse()
                    return Answer(reply.status, reply.read())
                finally:
                    server.close()

        super().__init__(("127.0.0.1", 0), Handler)
        threading.Thread(target=self.serve_forever, args=[0.01], daemon=True).start()
        self.client = Dibs(f"http://127.0.0.1:{self.server_port}")

    def named(self, name: str) -> list[dict[str, Any]]:
        return [request for called, request in self.calls if called == name]

    def releases(self) -> list[dict[str, Any]]:
        return self.named("release") + [job for batch in self.named("release-batch") for job in batch["jobs"]]

    def handle_error(self, *_: object) -> None:
        """A worker that stops hangs up on its waiting claim."""

    def __exit__(self, *_: object) -> None:
        self.shutdown()
        self.server_close()


class QueueTest(unittest.TestCase):
    """Each test has a queue of its own, whose jobs are tried again at once."""

    def setUp(self) -> None:
        self.queue = str(uuid.uuid4())
        dibs.set_queue(queue=self.queue, backoff={"initial": "1ms", "max": "1ms"})

    def start(self, worker: Worker) -> Worker:
        worker.start()
        self.addCleanup(worker.stop, wait=True)
        return worker

    def until(self, what: str, check: Callable[[], object]) -> None:
        deadline = time.monotonic() + 60
        while not check():
            self.assertLess(time.monotonic(), deadline, f"gave up waiting for {what}")
            time.sleep(0.02)

    def ended(self, job_id: str) -> api.Job:
        self.until(f"job {job_id} to end", lambda: dibs.get_job(id=job_id)["state"] not in ("waiting", "running"))
        return dibs.get_job(id=job_id)

    def outcomes(self, job_id: str) -> list[str | None]:
        return [attempt["outcome"] for attempt in self.ended(job_id)["attempts"]]

    def first_error(self, job_id: str) -> str:
        return self.ended(job_id)["attempts"][0].get("error") or ""

    def refusal(self, call: Callable[..., object], *arguments: object, **named: object) -> DibsError:
        with self.assertRaises(DibsError) as raised:
            call(*arguments, **named)
        return raised.exception
