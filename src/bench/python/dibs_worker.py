"""The Python worker's side of ScriptClientScenarios.java: one command a line in, a number out."""

import itertools
import sys
import threading
import time

from dibs import Dibs, Job

worker = Dibs().worker(concurrency=int(sys.argv[2]))
running = threading.Thread(target=worker.run, daemon=True)
counter = itertools.count(1)
last_thousand = 0


@worker.handle(sys.argv[1])
def handle(job: Job[object]) -> None:
    global last_thousand
    if (handled := next(counter)) % 1000 == 0:
        last_thousand = handled


for line in sys.stdin:
    if line.startswith("drain"):
        began = time.perf_counter()
        print(worker.drain() / (time.perf_counter() - began), flush=True)
    else:
        if running.ident is None:
            running.start()
        while last_thousand < int(line.split()[1]):
            time.sleep(0.05)
        print(last_thousand, flush=True)
