"""What is particular to a worker in Python. The scenarios cover what all the libraries share."""

import asyncio
import contextvars
import ctypes
import json
import subprocess
import sys
import threading
import time
from collections import Counter
from decimal import Decimal
from typing import Any
from unittest import mock

from kit import Answer, Gateway, QueueTest, dibs

from dibs import DibsError, Job

WITH_A_POOL = """
import multiprocessing, sys, time
from dibs import Dibs

worker = Dibs().worker()

@worker.handle(sys.argv[1])
def handle(job):
    for _ in range(5):
        with multiprocessing.get_context("fork").Pool(2) as pool:
            pool.apply_async(time.sleep, [90])
            pool.apply(abs, [-1])
    worker.stop()

worker.run()
"""


IN_THE_BACKGROUND = """
import sys, threading
from dibs import Dibs

worker, began = Dibs().worker(), threading.Event()

@worker.handle(sys.argv[1])
def handle(job):
    began.set()
    threading.main_thread().join()

worker.start()
began.wait()
"""


class WorkerTest(QueueTest):
    def enqueue(self, *payloads: object, max_attempts: int = 5) -> list[str]:
        jobs = dibs.enqueue_batch(
            jobs=[{"queue": self.queue, "payload": each, "max_attempts": max_attempts} for each in payloads]
        )
        return [job["id"] for job in jobs["jobs"]]

    def test_a_stop_that_comes_before_the_run_is_not_lost(self) -> None:
        self.enqueue(None)
        worker = dibs.worker()
        worker.handle(self.queue)(lambda job: None)
        worker.stop()
        worker.run()
        self.assertEqual(worker.drain(), 1)

    def test_arun_uses_the_callers_loop_and_stops_in_good_order_when_cancelled(self) -> None:
        (job_id,) = self.enqueue(None)

        async def main() -> None:
            worker, began, loop = dibs.worker(), asyncio.Event(), asyncio.get_running_loop()

            @worker.handle(self.queue)
            async def handle(job: Job[None]) -> bool:
                began.set()
                return await asyncio.sleep(0.2, asyncio.get_running_loop() is loop)

            running = asyncio.create_task(worker.arun())
            await began.wait()
            running.cancel()
            await running

        self.assertRaises(asyncio.CancelledError, asyncio.run, main())
        self.assertIs(dibs.get_job(id=job_id)["result"], True)

    def test_no_job_sees_a_context_variable_that_another_set(self) -> None:
        tenant = contextvars.ContextVar("tenant", default="none")
        seen = []
        worker = dibs.worker()

        @worker.handle(self.queue)
        def handle(job: Job[str]) -> None:
            seen.append(tenant.get())
            tenant.set(job.payload)

        self.enqueue(*"abcdefgh")
        worker.drain()
        self.assertEqual(seen, ["none"] * 8)

    def test_a_handler_can_end_the_processes_that_it_forks(self) -> None:
        (job_id,) = self.enqueue(None)
        subprocess.run([sys.executable, "-c", WITH_A_POOL, self.queue], check=True, timeout=60)
        self.assertEqual(self.outcomes(job_id), ["completed"])

    def test_a_background_worker_finishes_its_job_when_the_program_ends(self) -> None:
        (job_id,) = self.enqueue(None)
        subprocess.run([sys.executable, "-c", IN_THE_BACKGROUND, self.queue], check=True, timeout=60)
        self.assertEqual(dibs.get_job(id=job_id)["state"], "completed")

    def test_an_integer_too_long_to_convert_quickly_arrives_as_an_exact_decimal(self) -> None:
        long, too_long = "7" * 4300, "-" + "7" * 500_000
        fields = {"id": "1", "queue": self.queue, "receipt": "r", "attempt": 1, "maxAttempts": 1, "payload": "?"}
        job = json.dumps(fields).replace('"?"', f"[{long},{too_long}]")
        answers = [Answer(200, b'{"id": "1"}'), Answer(200, b'{"jobs": [%s]}' % job.encode())]
        seen: list[Any] = []
        with Gateway(lambda name: answers.pop() if answers and name != "heartbeat" else None) as gateway:
            worker = gateway.client.worker()
            worker.handle(self.queue)(lambda job: seen.extend(job.payload))
            worker.drain()
        self.assertEqual([type(number) for number in seen], [int, Decimal])
        self.assertTrue(seen == [int(long), Decimal(too_long)])

    def test_while_the_event_loop_is_blocked_other_workers_get_the_jobs_that_have_not_begun(self) -> None:
        blocking, unblock = threading.Event(), threading.Event()
        with Gateway() as gateway:
            blocked = gateway.client.worker(concurrency=4, timeout="200ms", grace="2m")

            @blocked.handle(self.queue)
            async def block(job: Job[None]) -> None:
                blocking.set()
                unblock.wait()

            (culprit,) = self.enqueue(None, max_attempts=1)
            self.start(blocked)
            self.addCleanup(unblock.set)
            blocking.wait()
            self.until("a claim for the other slots", lambda: len(gateway.named("claim")) > 1)
            healthy = self.enqueue(*range(12), max_attempts=1)
            self.until("jobs to be given back", lambda: len(gateway.releases()) >= 3)
            claims = len(gateway.named("claim"))
            other = dibs.worker()
            other.handle(self.queue)(lambda job: None)
            self.start(other)
            self.assertEqual([self.outcomes(job_id) for job_id in healthy], [["completed"]] * 12)
            self.assertEqual(len(gateway.named("claim")), claims)
            unblock.set()
            self.assertRegex(self.first_error(culprit), "(?s)past its timeout.*blocked the event loop")
            blocked.stop(wait=True)

    def test_a_job_that_holds_up_the_others_past_their_timeout_fails_alone(self) -> None:
        async def on_the_loop(job: Job[str]) -> None:
            await asyncio.sleep(0.1)
            if job.payload == "culprit":
                time.sleep(1.5)
            await asyncio.sleep(0.1)

        def with_the_gil(job: Job[str]) -> None:
            time.sleep(0.1)
            if job.payload == "culprit":
                ctypes.PyDLL(None).usleep(1_500_000)  # A PyDLL keeps hold of the GIL during its calls.
            time.sleep(0.1)

        for handler in on_the_loop, with_the_gil:
            with self.subTest(handler.__name__):
                ids = self.enqueue("culprit", *["healthy"] * 3, max_attempts=3)
                worker = dibs.worker(concurrency=4, timeout="1s")
                worker.handle(self.queue)(handler)
                self.start(worker)
                self.assertEqual([self.ended(job_id)["state"] for job_id in ids], ["failed", *["completed"] * 3])
                worker.stop(wait=True)

    def test_a_stuck_handler_keeps_its_slot_and_the_last_slot_stuck_ends_the_worker(self) -> None:
        free = threading.Event()
        self.addCleanup(free.set)
        worker = dibs.worker(concurrency=2, timeout="100ms", grace="1s")
        worker.handle(self.queue)(lambda job: free.wait())
        ids = self.enqueue(*range(3), max_attempts=1)
        self.assertRaisesRegex(TimeoutError, "cannot go on", worker.run)
        self.assertEqual((worker.state, type(worker.failure)), ("failed", TimeoutError))
        self.assertEqual(Counter(dibs.get_job(id=job_id)["state"] for job_id in ids), {"failed": 2, "waiting": 1})

    def test_a_thread_that_dies_ends_the_worker(self) -> None:
        (job_id,) = self.enqueue(None)
        worker = dibs.worker(grace=0)
        worker.handle(self.queue)(lambda job: job.sleep(60))
        with mock.patch("dibs._loop.leases.to_json", side_effect=MemoryError):
            self.assertRaises(MemoryError, worker.run)
        job = dibs.get_job(id=job_id)
        self.assertEqual((worker.state, job["state"]), ("failed", "waiting"))
        self.assertEqual([attempt["outcome"] for attempt in job["attempts"]], ["released"])

    def test_a_refused_key_ends_run_but_is_an_outage_after_start(self) -> None:
        refusal = Answer(401, json.dumps({"code": "unauthenticated", "detail": "no such key"}).encode())
        with Gateway(lambda name: refusal) as gateway:
            worker = gateway.client.worker()
            worker.handle(self.queue)(lambda job: None)
            states = [worker.state]
            self.assertRaises(DibsError, worker.run)
            states.append(worker.state)
            self.start(worker)
            self.until("away", lambda: worker.state == "away")
            gateway.intercept = lambda name: None
            self.until("running", lambda: worker.state == "running")
            self.assertEqual(self.outcomes(*self.enqueue(None)), ["completed"])
            worker.stop(wait=True)
        self.assertEqual([*states, worker.state, worker.failure], ["new", "failed", "stopped", None])

    def test_a_proxys_page_in_json_is_not_taken_for_a_completion(self) -> None:
        (job_id,) = self.enqueue(None)
        pages = [Answer(200, b'{"status": "maintenance"}')] * 2
        with Gateway(lambda name: pages.pop() if pages and name == "complete" else None) as gateway:
            worker = gateway.client.worker()
            worker.handle(self.queue)(lambda job: None)
            worker.drain()
        self.assertEqual((pages, dibs.get_job(id=job_id)["state"]), ([], "completed"))

    def test_a_suspect_that_running_handlers_keep_waiting_is_postponed(self) -> None:
        def job(name: str, **more: object) -> dict[str, object]:
            return {"id": name, "receipt": name, "queue": self.queue, "attempt": 1, "maxAttempts": 5, **more}

        claims = [[job("long"), job("suspect", tentative=True, alone=True)]]
        began: list[str] = []
        claimed_at = []

        def answer(name: str) -> Answer:
            if name == "claim":
                claimed_at.append(time.monotonic())
            jobs = claims.pop() if name == "claim" and claims else []
            held = [{"held": True} for _ in gateway.named("heartbeat")[-1]["receipts"]] if name == "heartbeat" else []
            return Answer(200, json.dumps({"id": "", "jobs": jobs, "claims": held}).encode())

        with Gateway(answer) as gateway, mock.patch("dibs._loop.holdings._FIRST_PATIENCE", 0.1):
            worker = gateway.client.worker(concurrency=3)

            @worker.handle(self.queue)
            def handle(job: Job[None]) -> None:
                began.append(job.id)
                self.until("the release", lambda: gateway.named("release"))

            worker.drain()
        self.assertEqual(began, ["long"])
        self.assertEqual(gateway.named("release"), [{"receipt": "suspect", "unstarted": True, "delay": 30}])
        self.assertGreater(claimed_at[1] - claimed_at[0], 1, "it claimed while the suspect was waiting")
