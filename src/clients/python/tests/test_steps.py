"""Steps and their effects, through the test helper. It needs no server."""

import asyncio
import contextlib
import contextvars
import unittest
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from typing import Any

from dibs import Job, PermanentError
from dibs.testing import HandlerRun, run_handler


def queues(run: HandlerRun) -> list[str]:
    return [job["queue"] for job in run.enqueued]


class StepsTest(unittest.TestCase):
    def test_a_name_used_again_is_another_step_also_when_an_outer_step_is_replayed(self) -> None:
        sent: list[str] = []

        def send(job: Job[None], to: str) -> object:
            return job.step("send", lambda: sent.append(to))

        def handle(job: Job[None]) -> None:
            send(job, "a")
            job.step("batch", lambda: [send(job, to) for to in "bc"])
            if job.attempt == 1:
                raise OSError
            send(job, "d")

        second = run_handler(handle, attempt=2, checkpoints=run_handler(handle).checkpoints)
        self.assertEqual(sent, list("abcd"))
        self.assertEqual(list(second.checkpoints), ["send", "batch/send", "batch/send#2", "batch", "send#2"])

    def test_a_step_that_threw_is_the_same_step_when_called_again_and_its_effects_are_dropped(self) -> None:
        def outer(job: Job[None], fails: bool) -> None:
            job.step("inner", lambda: job.enqueue("inner"))
            job.enqueue("dropped" if fails else "outer")
            if fails:
                raise OSError

        def handle(job: Job[None]) -> None:
            for fails in True, False:
                with contextlib.suppress(OSError):
                    job.step("outer", partial(outer, job, fails))

        run = run_handler(handle)
        self.assertEqual((list(run.checkpoints), queues(run)), (["outer/inner", "outer"], ["inner", "outer"]))

    def test_a_steps_effects_are_made_once_by_the_run_that_completes(self) -> None:
        def handle(job: Job[None]) -> None:
            job.step("pay", lambda: job.post(token="T", side="buy", quantity=1, unit_price=2))
            job.enqueue("receipts")
            if job.attempt == 1:
                raise OSError

        first = run_handler(handle)
        second = run_handler(handle, attempt=2, checkpoints=first.checkpoints)
        self.assertEqual((first.posted, first.enqueued), ([], []))
        self.assertEqual(([post["token"] for post in second.posted], queues(second)), (["T"], ["receipts"]))

    def test_async_steps_side_by_side_keep_their_own_effects_and_one_name_may_not_overlap(self) -> None:
        async def side_by_side(job: Job[list[str]]) -> object:
            async def step(index: int) -> None:
                await asyncio.sleep(0)
                job.enqueue(f"from {index}")
                if index == 0:
                    raise OSError

            calls = (job.astep(name, partial(step, index)) for index, name in enumerate(job.payload))
            return [str(error) for error in await asyncio.gather(*calls, return_exceptions=True)]

        run = run_handler(side_by_side, ["a", "b"])
        self.assertEqual((list(run.checkpoints), queues(run)), (["b"], ["from 1"]))
        self.assertIn('"a" overlap', run_handler(side_by_side, ["a", "a"]).result[1])

    def test_an_effect_on_another_thread_joins_the_step_only_with_its_context(self) -> None:
        def handle(job: Job[bool]) -> None:
            with ThreadPoolExecutor(1) as pool:

                def step() -> None:
                    context = contextvars.copy_context() if job.payload else contextvars.Context()
                    pool.submit(context.run, job.enqueue, "inside").result()

                pool.submit(job.enqueue, "outside").result()
                job.step("step", step)

        self.assertEqual(queues(run_handler(handle, True)), ["inside", "outside"])
        self.assertIn("copy_context", run_handler(handle, False).error or "")

    def test_a_bad_name_is_refused_before_its_step_runs(self) -> None:
        def handle(job: Job[list[str]]) -> None:
            for name in job.payload:
                job.step(name, partial(job.progress, name))

        for names in [""], ["a\nb"], ["x" * 200] * 2, ["a", "a", "a#2"]:
            run = run_handler(handle, names)
            self.assertRegex(run.error or "", "^ValueError: .*step")
            self.assertEqual(run.progress, names[:-1])

    def test_what_cannot_be_stored_fails_the_job_for_good_even_if_the_handler_catches_the_error(self) -> None:
        def catches(value: object, job: Job[None]) -> None:
            for name, step in ("send", lambda: value), ("next", lambda: job.progress("ran")):
                with contextlib.suppress(Exception):
                    job.step(name, step)

        def returns(value: object, job: Job[None]) -> object:
            return value

        handlers: dict[str, Callable[[object, Job[Any]], object]]
        handlers = {'the value of step "send"': catches, "the result": returns}
        for value in object(), OSError("an error"), {1}, float("inf"), "x" * (1 << 20):
            for what, handler in handlers.items():
                run = run_handler(partial(handler, value))
                self.assertEqual((run.outcome, run.retry, run.progress), ("failed", False, []))
                self.assertRegex(run.error or "", f"^{what} could not be stored: .")

    def test_a_permanent_error_can_say_that_it_had_no_effect(self) -> None:
        def handle(job: Job[bool]) -> None:
            raise PermanentError("no such card", no_effect=job.payload)

        self.assertEqual([run_handler(handle, said).no_effect for said in (True, False)], [True, False])

    def test_middleware_that_calls_the_handler_again_replays_its_steps_and_makes_each_effect_once(self) -> None:
        calls: list[None] = []

        def handle(job: Job[None]) -> None:
            calls.append(None)
            job.step("charge", lambda: job.enqueue(f"charge {len(calls)}"))
            job.enqueue(f"call {len(calls)}")
            if len(calls) < 3:
                raise OSError

        def again(job: Job[None], call: Callable[[], object]) -> object:
            while True:
                try:
                    return call()
                except OSError:
                    job.enqueue("alert")

        self.assertEqual(queues(run_handler(handle, middleware=[again])), ["charge 1", "alert", "alert", "call 3"])

    def test_no_step_begins_in_a_finally_around_a_sleep(self) -> None:
        def handle(job: Job[None]) -> None:
            try:
                job.sleep_for("day", "24h")
            finally:
                job.step("unlock", lambda: 1)

        run = run_handler(handle)
        self.assertEqual((run.outcome, list(run.checkpoints)), ("released", ["day"]))

    def test_a_step_beside_a_snooze_or_a_failure_stores_its_value_and_the_next_does_not_begin(self) -> None:
        async def handle(job: Job[bool]) -> None:
            async def work() -> None:
                await job.astep("charge", partial(asyncio.sleep, 0.05, 1))
                await job.astep("ship", partial(asyncio.sleep, 0, 2))

            async def end() -> None:
                if job.payload:
                    job.snooze("24h")
                raise OSError

            await asyncio.gather(work(), end())

        for snoozes in True, False:
            self.assertEqual(run_handler(handle, snoozes).checkpoints, {"charge": 1})
