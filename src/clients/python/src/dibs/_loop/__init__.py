"""One run of a worker. Start reading at work_loop.py.

A worker has `concurrency` slots, and a handler takes one while it runs. A job that the worker holds is first ready,
then running, and then ended but not yet reported. Each of these has threads of its own:

- claimer.py asks for jobs when slots are free, and waits at Dibs when there are none.
- work_loop.py runs the handlers, and watches over timeouts and the stop.
- reporter.py tells Dibs how jobs ended. A busy worker gets its next jobs in the replies to those calls.
- leases.py renews the claims, and hears of cancels.

They share a `Shared`, whose lock guards the `Holdings` and the `Rotation`.
"""
