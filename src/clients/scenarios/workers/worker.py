"""The Python worker that the scenarios drive. README.md has its protocol. With --async its handlers are async."""

import asyncio
import json
import math
import os
import sys
import threading
import time
from typing import Any
from wsgiref.simple_server import make_server

from dibs import Dibs, Job, JobStopped, PermanentError, Worker

settings = json.loads(sys.argv[1])


def emit(event: str, **fields: object) -> None:
    os.write(1, json.dumps({"event": event, **fields}).encode() + b"\n")


def parse(payload: Any) -> dict[str, object]:
    return {"do": "echo", "value": int(payload["n"])}


def begin(job: Job[Any]) -> str:
    emit("start", id=job.id, attempt=job.attempt)
    return "again" if job.payload.get("once") and job.attempt > 1 else str(job.payload["do"])


def first_step(job: Job[Any]) -> int:
    emit("step", id=job.id)
    return job.attempt


def after_step(job: Job[Any], first: int) -> int:
    if job.attempt == 1:
        raise OSError("the first attempt fails after its step")
    return first


def act(action: str, job: Job[Any]) -> object:
    payload = job.payload
    match action:
        case "again":
            return "again"
        case "echo":
            return payload["value"]
        case "sleep":
            try:
                job.sleep(payload["ms"] / 1000)
            except JobStopped as stop:
                emit("signal", id=job.id, reason=stop.reason)
                raise
            return "slept"
        case "hang":
            threading.Event().wait()
        case "spin":
            until = time.monotonic() + payload["ms"] / 1000
            while time.monotonic() < until:
                pass
            return "spun"
        case "throw":
            raise OSError(payload["message"])
        case "odd":
            sys.exit()
        case "permanent":
            raise PermanentError(payload["message"])
        case "nan":
            return math.nan
        case "cycle":
            cycle: list[object] = []
            cycle.append(cycle)
            return cycle
        case "big":
            return "x" * payload["bytes"]
        case "snooze":
            job.snooze("1h")
        case "progress":
            job.progress(payload["value"])
        case "steps":
            return after_step(job, job.step("first", lambda: first_step(job)))
        case "follow":
            job.enqueue(payload["queue"], payload["value"])
            job.post(account=payload["account"], token="BTC", side="buy", quantity="0.1", unit_price=3)
        case "spawn":
            job.spawn(name="child", queue=payload["queue"], payload={"do": "echo", "value": 1})
    return None


def handle(job: Job[Any]) -> object:
    return act(begin(job), job)


async def handle_async(job: Job[Any]) -> object:
    match action := begin(job):
        case "sleep":
            try:
                return await asyncio.sleep(job.payload["ms"] / 1000, "slept")
            except asyncio.CancelledError:
                emit("signal", id=job.id, reason=job.stop_reason)
                raise
        case "hang":
            while True:
                try:
                    await asyncio.sleep(3600)
                except asyncio.CancelledError:
                    continue
        case "progress":
            await job.aprogress(job.payload["value"])
            return None
        case "steps":
            return after_step(job, await job.astep("first", lambda: asyncio.sleep(0, first_step(job))))
    return act(action, job)


def new_worker() -> Worker:
    options = ("concurrency", "lease", "prefetch", "grace", "timeout")
    worker = Dibs().worker(**{name: settings[name] for name in options if name in settings})
    handler = handle_async if "--async" in sys.argv else handle
    for queue in settings["queues"]:
        worker.handle(queue, parse=parse if settings.get("typed") else None)(handler)
    return worker


def work() -> None:
    worker = new_worker()
    if settings.get("mode") == "push":
        server = make_server("127.0.0.1", 0, worker.wsgi_app(settings["secret"]))
        emit("listening", port=server.server_port)
        server.serve_forever()
    emit("ready")
    if settings.get("mode") == "drain":
        emit("drained", count=worker.drain(settings.get("limit")))
    else:
        worker.run()


for _ in range(settings.get("workers", 1) - 1):
    threading.Thread(target=work, daemon=True).start()
work()
