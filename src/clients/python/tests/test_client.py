"""The client's calls and values, tracing and the test helper."""

import asyncio
import datetime as dt
import email.utils
import gzip
import json
import pickle
import threading
import time
from collections.abc import Callable
from dataclasses import dataclass
from decimal import Decimal
from http.server import BaseHTTPRequestHandler, HTTPServer

from kit import Answer, Gateway, QueueTest, dibs
from opentelemetry import trace
from opentelemetry.sdk.trace import TracerProvider
from opentelemetry.sdk.trace.export import SimpleSpanProcessor
from opentelemetry.sdk.trace.export.in_memory_span_exporter import InMemorySpanExporter

from dibs import Dibs, Job, PermanentError
from dibs.testing import run_handler

BUSY = 503, {"code": "overloaded", "detail": "busy"}
ENQUEUED = 200, {"id": "1", "created": True, "state": "a state of the future", "newField": 1}


@dataclass
class Email:
    to_address: str


class Scripted(HTTPServer):
    """Gives these replies in turn, and then the last for ever. For None it hangs up."""

    def __init__(self, *replies: tuple[int, object] | None) -> None:
        self.calls = 0
        script = self

        class Handler(BaseHTTPRequestHandler):
            def do_POST(self) -> None:
                self.rfile.read(int(self.headers["Content-Length"]))
                script.calls += 1
                if reply := replies[min(script.calls, len(replies)) - 1]:
                    self.send_response_only(reply[0])
                    self.end_headers()
                    self.wfile.write(json.dumps(reply[1]).encode())

        super().__init__(("127.0.0.1", 0), Handler)
        threading.Thread(target=self.serve_forever, args=[0.01], daemon=True).start()
        self.client = Dibs(f"http://127.0.0.1:{self.server_port}", retry_for=2)

    def __exit__(self, *_: object) -> None:
        self.shutdown()
        self.server_close()


class ClientTest(QueueTest):
    def test_a_lost_reply_is_repeated_only_where_that_has_no_second_effect(self) -> None:
        with Scripted(None, ENQUEUED) as server:
            self.assertEqual(server.client.enqueue("q", key="k")["state"], "a state of the future")
        unsafe: list[Callable[[Dibs], object]] = [
            lambda client: client.enqueue("q"),
            lambda client: client.enqueue("q", key="k", replace=True),
            lambda client: client.enqueue("q", key="k", key_until="started"),
            lambda client: client.enqueue_batch(jobs=[{"queue": "q", "key": "k"}, {"queue": "q"}]),
            lambda client: client.post_transaction(token="T", side="buy", quantity=1, unit_price=1),
        ]
        for call in unsafe:
            with Scripted(None, ENQUEUED) as server:
                error = self.refusal(call, server.client)
                self.assertEqual((error.code, error.outcome_unknown, server.calls), ("unavailable", True, 1))

    def test_any_call_is_repeated_if_nothing_was_written_and_a_later_refusal_hides_no_write(self) -> None:
        with Scripted(BUSY, ENQUEUED) as server:
            self.assertTrue(server.client.enqueue("q")["created"])
        with Scripted(None, BUSY) as server:
            error = self.refusal(server.client.enqueue, "q", key="k")
            self.assertEqual((error.code, error.outcome_unknown), ("unavailable", True))

    def test_a_strangers_reply_is_an_outage_once_dibs_has_answered_and_its_429_wrote_nothing(self) -> None:
        not_found = 404, {"detail": "Not Found"}
        with Scripted(not_found, (429, "slow down"), ENQUEUED, not_found, ENQUEUED) as server:
            self.assertEqual(self.refusal(server.client.enqueue, "q", key="k").code, "no_reply")
            self.assertTrue(server.client.enqueue("q")["created"])
            self.assertTrue(server.client.enqueue("q", key="k")["created"])

    def test_retry_after_is_whole_seconds_or_a_date(self) -> None:
        def read(header: str) -> float:
            with Gateway(lambda name: Answer(400, b"", (("Retry-After", header),))) as gateway:
                return self.refusal(gateway.client.get_key).retry_after

        self.assertEqual(read("120"), 120)
        self.assertAlmostEqual(read(email.utils.formatdate(time.time() + 600, usegmt=True)), 600, delta=60)
        for ignored in "1.5", "-1", "1e3", "soon", "", "Sun, 06 Nov 1994 08:49:37 GMT", "1 Jan 99999 00:00:00 GMT":
            self.assertEqual(read(ignored), 0, ignored)

    def test_it_asks_for_gzip_and_takes_a_broken_one_for_a_lost_reply(self) -> None:
        packed = gzip.compress(b'{"scopes": ["read"]}')
        answers = [Answer(200, body, (("Content-Encoding", "gzip"),)) for body in (packed, packed[:-9], b"plain")]
        with Gateway(lambda name: answers.pop()) as gateway:
            self.assertEqual((gateway.client.get_key()["scopes"], gateway.accepted_encodings), (["read"], {"gzip"}))

    def test_bad_input_is_named(self) -> None:
        error = pickle.loads(pickle.dumps(self.refusal(dibs.enqueue, "q", dealy="5m")))
        self.assertEqual((error.status, error.code), (400, "invalid_request"))
        self.assertIn("dealy", str(error))
        self.assertEqual(self.refusal(dibs.enqueue, "q", "x" * 6_000_000).code, "too_large")
        self.assertRaisesRegex(TypeError, "cannot hold a set", dibs.enqueue, "q", {1})
        self.assertRaisesRegex(TypeError, "unit_price.*float", dibs.post_transaction, quantity=1, unit_price=0.1)
        self.assertRaisesRegex(ValueError, "lease", dibs.worker, lease="soon")
        self.assertRaisesRegex(ValueError, "whsec_", dibs.worker().wsgi_app, "hunter2")
        self.assertRaisesRegex(ValueError, "http", Dibs, "localhost:8080")
        self.assertRaisesRegex(RuntimeError, "no handler", dibs.worker().run)

    def test_values_are_pythons_own_and_payloads_keep_their_keys(self) -> None:
        run_at = dt.datetime(2099, 1, 2, 3, 4, 5, 600_000, dt.timezone.utc)
        payload = {"snake_case": Email("é"), "camelCase": 2**70}
        job = dibs.get_job(id=dibs.enqueue(self.queue, payload, run_at=run_at, max_attempts=2)["id"])
        self.assertEqual(job["payload"], {"snake_case": {"to_address": "é"}, "camelCase": 2**70})
        self.assertEqual((job["run_at"], job["max_attempts"]), (run_at, 2))
        self.assertEqual(dibs.set_queue(queue=self.queue, lease=dt.timedelta(minutes=2), concurrency=3)["lease"], "2m")
        self.assertIsNone(dibs.set_queue(queue=self.queue, concurrency=None)["concurrency"])
        quantity, day = Decimal("123456789012345678.000000000000000001"), dt.date(2020, 1, 2)
        dibs.post_transaction(account=self.queue, token="T", side="buy", quantity=quantity, unit_price=1, date=day)
        (snapshot,) = dibs.iter_snapshots(account=self.queue, token="T", from_=day)
        self.assertEqual((snapshot["amount"], snapshot["date"]), (quantity, day))

    def test_lists_are_read_page_by_page(self) -> None:
        dibs.enqueue_batch(jobs=[{"queue": self.queue, "payload": n, "max_attempts": 1} for n in range(5)])
        self.assertEqual(sorted(job["payload"] for job in dibs.iter_jobs(queue=self.queue, limit=2)), [0, 1, 2, 3, 4])

    def test_a_handlers_span_continues_the_trace_of_its_enqueue(self) -> None:
        spans, provider = InMemorySpanExporter(), TracerProvider()
        provider.add_span_processor(SimpleSpanProcessor(spans))
        trace.set_tracer_provider(provider)
        with trace.get_tracer("test").start_as_current_span("request") as parent:
            job_id = dibs.enqueue(self.queue)["id"]
        worker = dibs.worker()

        @worker.handle(self.queue)
        async def handle(job: Job[None]) -> int:
            return trace.get_current_span().get_span_context().span_id

        worker.drain()
        span = spans.get_finished_spans()[-1]
        assert span.parent and span.context
        self.assertEqual((span.name, span.parent[:2]), (f"process {self.queue}", parent.get_span_context()[:2]))
        self.assertEqual(dibs.get_job(id=job_id)["result"], span.context.span_id)

    def test_run_handler_shows_what_a_worker_would_report(self) -> None:
        def handle(job: Job[Email]) -> object:
            charge = job.step("charge", lambda: (job.attempt, job.payload.to_address))
            job.progress(50)
            if job.attempt == 1:
                raise PermanentError("the bank is shut")
            job.enqueue("next", charge, max_attempts=1)
            return charge

        def parse(fields: dict[str, str]) -> Email:
            return Email(**fields)

        first = run_handler(handle, Email("a"), parse=parse)
        self.assertEqual((first.outcome, first.retry, first.progress), ("failed", False, [50]))
        second = run_handler(handle, Email("a"), parse=parse, attempt=2, checkpoints=first.checkpoints)
        self.assertEqual(second.result, [1, "a"])
        self.assertEqual(second.enqueued, [{"queue": "next", "payload": [1, "a"], "max_attempts": 1}])
        self.assertEqual(run_handler(lambda job: job.snooze("PT1M30S")).delay, 90)
        self.assertEqual(run_handler(lambda job: asyncio.sleep(60), stop_reason="stopping").outcome, "released")
