"""The push applications, given jobs that were claimed from the server as Dibs claims those that it pushes."""

import asyncio
import base64
import contextvars
import hmac
import io
import json
import os
import time
from collections.abc import Callable, MutableMapping
from typing import Any

import psycopg
from kit import QueueTest, dibs

from dibs import Job


def signed(body: bytes, key: bytes = b"new") -> dict[str, str]:
    now = str(int(time.time()))
    signature = base64.b64encode(hmac.digest(key, f"1.{now}.".encode() + body, "sha256")).decode()
    return {"webhook-id": "1", "webhook-timestamp": now, "webhook-signature": f"v1,{signature}"}


class PushTest(QueueTest):
    def push(self, handler: Callable[[Job[Any]], object]) -> tuple[str, str, str]:
        """Returns the status and body of the WSGI application's reply, and the job's state by then."""
        job_id = dibs.enqueue(self.queue)["id"]
        body = json.dumps(dibs.call("claim", {"queue": self.queue, "executor": "push"})["jobs"][0]).encode()
        worker = dibs.worker()
        worker.handle(self.queue)(handler)
        headers = {"HTTP_" + name.upper().replace("-", "_"): value for name, value in signed(body).items()}
        environ = {**headers, "CONTENT_LENGTH": len(body), "wsgi.input": io.BytesIO(body)}
        statuses: list[str] = []
        reply = b"".join(worker.wsgi_app("whsec_bmV3")(environ, lambda status, _: statuses.append(status)))
        return statuses[0][:3], reply.decode(), dibs.get_job(id=job_id)["state"]

    def test_it_speaks_asgi_and_takes_any_of_its_secrets(self) -> None:
        worker = dibs.worker()
        worker.handle("q")(lambda job: asyncio.sleep(0, job.payload + 1))
        app = worker.asgi_app("whsec_b2xk", "whsec_bmV3")
        body = b'{"id": "1", "queue": "q", "receipt": "r", "attempt": 1, "maxAttempts": 1, "payload": 1}'

        async def push(key: bytes) -> tuple[int, bytes]:
            headers = [(name.encode(), value.encode()) for name, value in signed(body, key).items()]
            parts: list[dict[str, Any]] = [{"body": body[9:]}, {"body": body[:9], "more_body": True}]
            sent: asyncio.Queue[MutableMapping[str, Any]] = asyncio.Queue()
            await app({"type": "http", "headers": headers}, lambda: asyncio.sleep(0, parts.pop()), sent.put)
            return sent.get_nowait()["status"], sent.get_nowait()["body"]

        self.assertEqual(asyncio.run(push(b"new")), (200, b"2"))
        self.assertEqual(asyncio.run(push(b"another"))[0], 401)

    def test_the_reply_never_completes_a_job_whose_own_transaction_did_not_commit(self) -> None:
        with psycopg.connect(os.environ["DATABASE_URL"]) as connection:

            def ending_with(end: Callable[[], None]) -> Callable[[Job[None]], None]:
                def handle(job: Job[None]) -> None:
                    dibs.within(connection).complete(job)
                    end()

                return handle

            self.assertEqual(self.push(ending_with(connection.commit)), ("200", "", "completed"))
            status, error, state = self.push(ending_with(connection.rollback))
        self.assertEqual((status, state), ("500", "running"))
        self.assertIn("the transaction did not commit", error)

    def test_what_cannot_be_stored_fails_the_job_for_good_and_another_refusal_fails_the_attempt(self) -> None:
        self.assertEqual(self.push(lambda job: "x" * (1 << 20))[2], "failed")
        self.assertEqual(self.push(lambda job: job.enqueue(""))[2], "failed")
        status, error, state = self.push(
            lambda job: job.post(account=self.queue, token="T", side="sell", quantity=1, unit_price=1)
        )
        self.assertEqual((status, error.partition(":")[0], state), ("500", "insufficient_balance", "running"))

    def test_a_handler_sees_the_requests_context_and_leaves_it_as_it_was(self) -> None:
        tenant = contextvars.ContextVar[str]("tenant")
        tenant.set("the request's")
        self.assertEqual(self.push(lambda job: tenant.set("the job's").old_value)[1], '"the request\'s"')
        self.assertEqual(tenant.get(), "the request's")
