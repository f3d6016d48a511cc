import asyncio
import os
import subprocess
import sys
import threading
import unittest
import uuid
from typing import Any

import psycopg
from kit import Answer, Gateway, dibs

from dibs import AsyncDibs, DibsError, Job


class AsyncClientTest(unittest.IsolatedAsyncioTestCase):
    async def asyncSetUp(self) -> None:
        asyncio.get_running_loop().set_debug(False)
        self.queue = str(uuid.uuid4())
        self.dibs = AsyncDibs()
        self.addAsyncCleanup(self.dibs.aclose)

    async def test_500_coroutines_await_results_with_no_threads_while_an_enqueue_goes_through(self) -> None:
        batch = await self.dibs.enqueue_batch(jobs=[{"queue": self.queue, "payload": n} for n in range(500)])
        threads = threading.active_count()

        async def result_of(job_id: str) -> object:
            while (job := await self.dibs.get_job(id=job_id, wait="25s"))["state"] != "completed":
                ended_early.append(job_id)
            return job["result"]

        ended_early: list[str] = []
        results = [asyncio.create_task(result_of(job["id"])) for job in batch["jobs"]]
        await asyncio.sleep(0)
        await self.dibs.enqueue(f"{self.queue}-other")
        self.assertEqual(ended_early, [])
        self.assertLess(threading.active_count(), threads + 50)
        worker = self.dibs.worker()
        worker.handle_batch(self.queue, size=500)(lambda jobs: [job.payload for job in jobs])
        await worker.adrain()
        self.assertEqual(await asyncio.gather(*results), list(range(500)))
        self.assertEqual(len([job async for job in self.dibs.iter_jobs(queue=self.queue, limit=200)]), 500)

    async def test_a_call_whose_outcome_is_unknown_is_repeated_only_with_a_key(self) -> None:
        answers = [Answer(502, b"bad gateway")] * 2
        with Gateway(lambda name: answers.pop() if answers else None) as gateway:
            async with AsyncDibs(f"http://127.0.0.1:{gateway.server_port}") as client:
                with self.assertRaises(DibsError) as raised:
                    await client.enqueue(self.queue)
                self.assertTrue(raised.exception.outcome_unknown)
                self.assertTrue((await client.enqueue(self.queue, key="once"))["created"])
            self.assertEqual(len(gateway.calls), 3)
        async with AsyncDibs(f"http://127.0.0.1:{gateway.server_port}", retry_for=0) as client:
            with self.assertRaises(DibsError) as raised:
                await client.enqueue(self.queue)
        self.assertEqual((raised.exception.code, raised.exception.outcome_unknown), ("unavailable", False))

    async def test_within_joins_the_transaction_of_an_async_connection(self) -> None:
        worker = self.dibs.worker()
        async with await psycopg.AsyncConnection.connect(os.environ["DATABASE_URL"], autocommit=True) as connection:
            own = self.dibs.within(connection)
            async with connection.transaction(force_rollback=True):
                await own.enqueue(self.queue, "rolled back")
            job_id = await own.enqueue(self.queue, "kept", max_attempts=1)
            with self.assertRaises(DibsError):
                await own.post(account=self.queue, token="X", side="sell", quantity=1, unit_price=1)

            @worker.handle(self.queue)
            async def handle(job: Job[Any]) -> None:
                with self.assertRaisesRegex(RuntimeError, "needs an open transaction"):
                    await own.complete(job)
                async with connection.transaction():
                    posted = await own.post(account=self.queue, token="X", side="buy", quantity=1, unit_price=1)
                    await own.complete(job, [await own.checkpoint(job, "step"), posted["created"]])

            self.assertEqual(await worker.adrain(), 1)
        self.assertEqual(dibs.get_job(id=job_id)["result"], [True, True])
        with psycopg.connect(os.environ["DATABASE_URL"]) as blocking:
            self.assertRaisesRegex(TypeError, "needs an async connection", self.dibs.within, blocking)

    def test_only_the_async_client_needs_httpx(self) -> None:
        program = "import sys; sys.modules['httpx'] = None; import dibs; dibs.Dibs().get_key(); dibs.AsyncDibs()"
        ended = subprocess.run([sys.executable, "-c", program], capture_output=True, text=True)
        self.assertIn("install dibs-client[async]", ended.stderr)
