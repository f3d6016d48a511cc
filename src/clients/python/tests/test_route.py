import asyncio
import logging
import threading
from collections.abc import Awaitable, Callable
from typing import Any

from kit import QueueTest, dibs

from dibs import Job
from dibs.testing import run_handler


def logged_job() -> str:
    return logging.Formatter("%(dibs_job_id)s %(dibs_job_queue)s %(dibs_job_attempt)s").format(
        logging.makeLogRecord({})
    )


class RouteTest(QueueTest):
    def enqueue(self, *payloads: object) -> list[str]:
        return [dibs.enqueue(self.queue, payload, max_attempts=1)["id"] for payload in payloads]

    def test_plain_and_async_middleware_wrap_plain_and_async_handlers_with_the_log_context(self) -> None:
        def plain(job: Job[Any], call_next: Callable[[], object]) -> str:
            return f"plain({call_next()})"

        async def awaiting(job: Job[Any], call_next: Callable[[], Awaitable[object]]) -> str:
            try:
                return f"async({await call_next()})"
            except ZeroDivisionError:
                return "rescued"

        async def async_handler(job: Job[Any]) -> str:
            return logged_job()

        for handler in async_handler, lambda job: logged_job():
            run = run_handler(handler, middleware=[plain, awaiting, plain])
            self.assertEqual(run.result, "plain(async(plain(1 test 1)))")
        self.assertEqual(run_handler(lambda job: 1 / 0, middleware=[awaiting]).result, "rescued")
        self.assertEqual(logged_job(), "None None None")

    def test_in_a_test_a_sleep_is_over_by_the_next_run(self) -> None:
        async def handler(job: Job[Any]) -> str:
            await job.asleep_for("day", "1d")
            return "woke"

        first = run_handler(handler)
        self.assertEqual((first.outcome, first.delay), ("released", 86_400))
        self.assertEqual(run_handler(handler, checkpoints=first.checkpoints).result, "woke")

    def test_a_batch_handler_returns_a_result_for_each_job_or_nothing(self) -> None:
        self.assertEqual(run_handler(lambda jobs: [len(jobs)], batch=True).result, 1)
        self.assertEqual(run_handler(lambda jobs: None, batch=True).outcome, "completed")
        self.assertIn("returned a list of 2 for 1 jobs", run_handler(lambda jobs: [1, 2], batch=True).error or "")
        for size in 0, 1001:
            self.assertRaises(ValueError, dibs.worker().handle_batch, self.queue, size=size)

    def test_a_payload_that_does_not_fit_fails_alone_and_is_left_out_of_its_batch(self) -> None:
        misfit, fit, _ = self.enqueue("a", 2, 3)
        worker = dibs.worker()
        worker.handle_batch(self.queue, size=10, parse=int)(lambda jobs: [len(jobs)] * len(jobs))
        worker.drain()
        self.assertIn("does not fit", self.first_error(misfit))
        self.assertEqual(self.ended(fit)["result"], 2)

    def test_a_snooze_that_ends_the_handler_of_a_batch_costs_the_other_jobs_no_attempt(self) -> None:
        other, snoozed = self.enqueue(False, True)
        worker = dibs.worker()
        worker.handle_batch(self.queue, size=10)(lambda jobs: [job.payload and job.snooze("1h") for job in jobs])
        worker.drain()
        self.assertEqual(self.outcomes(other), ["completed"])
        self.assertEqual(dibs.get_job(id=snoozed)["state"], "waiting")

    def test_one_cancelled_job_does_not_cancel_its_batch_but_a_timeout_does(self) -> None:
        cancelled, other = self.enqueue(None, None)
        worker, began = dibs.worker(), threading.Event()

        @worker.handle_batch(self.queue, size=2)
        async def until_cancelled(jobs: list[Job[Any]]) -> None:
            began.set()
            while not jobs[0].stop_reason:
                await asyncio.sleep(0.02)

        @worker.handle_batch(f"{self.queue}-late", size=2, timeout="50ms")
        async def endless(jobs: list[Job[Any]]) -> None:
            await asyncio.Event().wait()

        late = [dibs.enqueue(f"{self.queue}-late", max_attempts=1)["id"] for _ in range(2)]
        self.start(worker)
        self.until("the batch", began.is_set)
        dibs.cancel_job(id=cancelled)
        self.assertEqual(self.outcomes(other), ["completed"])
        for job_id in late:
            self.assertIn("ran past its timeout\nasyncio.exceptions.CancelledError", self.first_error(job_id))
