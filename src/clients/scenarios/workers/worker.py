"""The Python worker that the scenarios drive. README.md has its protocol. With --async its handlers are async."""

import json
import os
import sys
import threading
import time
import traceback
from collections.abc import Callable
from typing import Any
from wsgiref.simple_server import make_server

from actions import IS_ASYNC, Scope, act, emit, finish

from dibs import Dibs, Job, Snoozed, Worker

settings = json.loads(sys.argv[1])


def parse(payload: Any) -> dict[str, object]:
    return {"do": "echo", "value": int(payload["n"])}


def around(job: Job[Any], call_next: Callable[[], Any]) -> Any:
    if "batch" in settings:
        emit("around", id=job.id)
    return call_next()


async def around_async(job: Job[Any], call_next: Callable[[], Any]) -> object:
    return await around(job, call_next)


def new_worker() -> Worker:
    dibs = Dibs()

    async def handle_async(job: Job[Any]) -> object:
        emit("start", id=job.id, attempt=job.attempt)
        try:
            return "again" if job.payload.get("once") and job.attempt > 1 else await act(job.payload, Scope(job, dibs))
        finally:
            emit("end", id=job.id)

    def handle(job: Job[Any]) -> object:
        return finish(handle_async(job))

    async def handle_batch_async(jobs: list[Job[Any]]) -> object:
        emit("batch", ids=[job.id for job in jobs])
        results = []
        for job in jobs:
            try:
                results.append(await handle_async(job))
            except (Exception, Snoozed) as error:
                if job.payload.get("whole"):
                    raise
                results.append(error)
        return results

    def handle_batch(jobs: list[Job[Any]]) -> object:
        return finish(handle_batch_async(jobs))

    options = ("concurrency", "lease", "prefetch", "grace", "timeout", "executor")
    worker = dibs.worker(**{name: settings[name] for name in options if name in settings})
    worker.use(around_async if IS_ASYNC and "batch" in settings else around)
    for queue in settings["queues"]:
        if "batch" in settings:
            worker.handle_batch(queue, **settings["batch"])(handle_batch_async if IS_ASYNC else handle_batch)
            continue
        worker.handle(queue, parse=parse if settings.get("typed") else None)(handle_async if IS_ASYNC else handle)
    return worker


def watch(worker: Worker, last: str) -> None:
    while True:
        if (state := worker.state) != last:
            emit("state", state=state)
        last = state
        time.sleep(0.02)


def work() -> None:
    worker = new_worker()
    mode = settings.get("mode")
    if mode == "push":
        server = make_server("127.0.0.1", 0, worker.wsgi_app(settings["secret"]))
        emit("listening", port=server.server_port)
        server.serve_forever()
    if settings.get("watched"):
        emit("state", state=worker.state)
        threading.Thread(target=watch, args=(worker, worker.state), daemon=True).start()
    emit("ready")
    if mode == "start":
        worker.start()
        threading.Event().wait()
    try:
        if mode == "drain":
            emit("drained", count=worker.drain(settings.get("limit")))
        else:
            worker.run()
    except Exception:
        emit("raised", state=worker.state, failure=str(worker.failure))
        traceback.print_exc()
        os._exit(1)


for _ in range(settings.get("workers", 1) - 1):
    threading.Thread(target=work, daemon=True).start()
work()
