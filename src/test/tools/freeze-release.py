"""Records what the last release stores, answers and offers, for the tests in dev.dibs.upgrade.

    python3 src/test/tools/freeze-release.py RELEASED_JAR RELEASED_CHECKOUT POSTGRES_BIN

It needs libfaketime. The database is filled on a clock set to March 2024, so its leases, schedules
and retention are long overdue on whatever day a test opens it. After the dump the same build goes
on at the present time, and its replies are what every later build must give.
"""

import datetime, glob, json, os, re, shutil, socket, subprocess, sys, tempfile, time
import urllib.error, urllib.request
from pathlib import Path

JAR, CHECKOUT, BIN = (Path(argument).resolve() for argument in sys.argv[1:4])
REVISION = re.search(r" REVISION = (\d+)", (CHECKOUT / "src/main/java/dev/dibs/db/schema/Schema.java").read_text())[1]
OUT = Path(__file__).resolve().parents[1] / "resources/released" / REVISION
INTERFACE = OUT.parent / "interface"
JAVA = ["java", "-XX:TieredStopAtLevel=1", "-XX:+UseSerialGC", "-jar", str(JAR)]
FILLED_AT = datetime.datetime(2024, 3, 4, 10, tzinfo=datetime.timezone.utc)
FOREVER = "36500d"
IMPORTS = [("broker.csv", "savings"), ("exchange.csv", "coins"), ("wallet.csv", "wallet")]
DOCUMENTED_SQL = re.compile(
    "(function (enqueue|enqueue_keyed|enqueue_many|complete|fail|checkpoint|grant_access|post_transaction"
    "|correct_transaction|position_name)|table (transaction|corrected_transaction|balance|revision)) ")


def free_port():
    with socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        return probe.getsockname()[1]


PORT, DB_PORT = free_port(), free_port()
URL = f"postgres://postgres:unused@127.0.0.1:{DB_PORT}/postgres"
ENV = {"PATH": os.environ["PATH"], "LC_ALL": "C.UTF-8", "DIBS_URL": f"http://127.0.0.1:{PORT}"}
transcript = []


def run(*command, **options):
    return subprocess.run(command, check=True, stdout=subprocess.PIPE, text=True, **options).stdout


def dibs(*arguments):
    return run(*JAVA, *arguments, env=ENV)


def sql(text):
    return run("psql", URL, "-XAtq", "-v", "ON_ERROR_STOP=1", "-c", text)


def send(function, body):
    request = urllib.request.Request(f"{ENV['DIBS_URL']}/{function}", body.encode())
    try:
        with urllib.request.build_opener(urllib.request.ProxyHandler({})).open(request) as reply:
            return reply.status, reply.read().decode()
    except urllib.error.HTTPError as refusal:
        return refusal.code, refusal.read().decode()


def call(function, body=None, /, status=200, **fields):
    body = body or json.dumps(fields, ensure_ascii=False)
    got, reply = send(function, body)
    assert got == status, (function, body, reply)
    # Only a problem's code is promised, not its words.
    kept = reply if got == 200 else json.dumps({"code": json.loads(reply)["code"]})
    transcript.append(f'{{"call":"{function}","request":{body},"status":{got},"reply":{kept}}}')
    return json.loads(reply)


def serve(folder, clock, work):
    options = f"-p {DB_PORT} -k {folder} -c listen_addresses=127.0.0.1 -c timezone=UTC"
    as_owner = {"user": "nobody"} if os.getuid() == 0 else {}
    pg_ctl = [BIN / "pg_ctl", "-D", folder / "data", "-w"]
    if not (folder / "data").exists():
        run(BIN / "initdb", "-D", folder / "data", "-U", "postgres", "-A", "trust", "-E", "UTF8",
            "--no-locale", "--no-sync", cwd=folder, **as_owner)
    run(*pg_ctl, "-l", folder / "log", "-o", options, "start", cwd=folder, env=ENV | clock, **as_owner)
    settings = {"DATABASE_URL": URL, "PORT": str(PORT), "DIBS_TICK": "off", "DIBS_STATEMENT_TIMEOUT": "20s"}
    server = subprocess.Popen(JAVA, env=ENV | settings, cwd=folder)
    try:
        while server.poll() is None:
            try:
                if send("list-queues", "{}")[0] == 200:
                    break
            except OSError:
                pass
            time.sleep(0.5)
        return work()
    finally:
        server.kill()
        server.wait()
        run(*pg_ctl, "stop", cwd=folder, **as_owner)


def take(queue, executor="w", **more):
    return call("claim", queue=queue, executor=executor, **more)["jobs"]


def one(queue, executor="w", **more):
    (job,) = take(queue, executor, **more)
    return job["receipt"]


def order(key):
    def step(name, **more):
        return {"name": name, "queue": f"{key}-steps", "payload": {"do": name}, "maxAttempts": 2,
                "undo": {"queue": f"{key}-undo", "payload": {"undo": name}, "maxAttempts": 1}, **more}

    return call("start-workflow", name="order", key=key, input={"order": key}, steps=[
        step("reserve"), step("charge", needs=["reserve"], priority=1),
        step("pack", needs=["reserve"], group="warehouse"), step("ship", needs=["charge", "pack"])])


FLOWS = ["running", "completed", "undoing", "stuck", "undone", "cancelled"]


def fill():
    held = {}
    call("set-queue", queue="mail", retention=FOREVER, lease="5m", maxAttempts=3,
         backoff={"initial": "1ms", "max": "1ms"})
    for key in ["completed", "failed", "cancel-asked", "running", "abandoned", "retrying", "released"]:
        call("enqueue", queue="mail", key=key, payload={"to": key, "text": "naïve 🙂 'quoted' \\ \0"})
    got = take("mail", "alive", limit=4, requestId="first") + take("mail", "dead", limit=3)
    held.update({job["key"]: job["receipt"] for job in got})
    call("complete", receipt=held["completed"], result={"sent": True},
         enqueue=[{"queue": "mail", "key": "follow-up"}],
         post=[{"account": "fees", "token": "USD", "side": "buy", "quantity": "0.1", "unitPrice": 1}])
    call("fail", receipt=held["failed"], error="no route\nto host", retry=False)
    call("cancel-job", id=got[2]["id"])
    call("fail", receipt=held["retrying"], error="try later", retryIn="1h")
    call("release", receipt=held["released"])
    call("cancel-job", id=call("enqueue", queue="mail", key="cancelled")["id"])
    call("enqueue", '{"queue":"mail","priority":7,"maxAttempts":9,"payload":{"n":1.10,"big":123456789012345678901234567890}}')
    call("enqueue", queue="mail", key="far-off", runAt="2999-01-01T00:00:00Z")
    call("enqueue", queue="mail", unique=True, payload={"a": 1, "b": [2]})
    call("enqueue", queue="mail", key="once", oncePer=FOREVER)
    sql("""select dibs.enqueue('mail', '{"from": "sql"}', key => 'sql', priority => -1)""")

    call("set-queue", queue="ordered", fifo=True, retention=FOREVER)
    call("enqueue-batch", jobs=[{"queue": "ordered", "group": g, "payload": n} for n in range(3) for g in "abc"])
    heads = take("ordered", "alive", limit=9)
    call("fail", receipt=heads[0]["receipt"], error="holds its group", retry=False)
    call("complete", receipt=heads[1]["receipt"])
    held["head"], held["blocker"] = heads[2]["receipt"], heads[0]["id"]

    call("set-queue", queue="capped", order="newest", concurrency=3, executorConcurrency=2, groupConcurrency=1,
         rateLimit={"count": 4, "per": "1h"}, retention=FOREVER)
    call("enqueue-batch", jobs=[{"queue": "capped", "group": f"t{n % 4}", "payload": n} for n in range(8)])
    held["capped"] = one("capped", "alive")
    call("set-queue", queue="paused", paused=True, fifoOnFailure="skip")
    call("enqueue", queue="paused", payload="waits")
    call("enqueue", queue="short-lived", key="old")
    call("complete", receipt=one("short-lived"))

    call("set-schedule", name="nightly", cron="30 2 * * *", timeZone="Europe/Berlin",
         job={"queue": "nightly", "payload": {"report": 1}, "priority": 2, "maxAttempts": 4, "group": "g"})
    call("set-schedule", name="yearly", cron="0 0 1 1 *", missed="all", job={"queue": "yearly"})
    call("set-schedule", name="resting", every="1s", job={"queue": "resting"})
    time.sleep(1.1)
    call("tick")
    call("pause-schedule", name="resting")

    for key in FLOWS:
        order(key)
        call("complete", receipt=one(f"{key}-steps"), result={"reserved": key})
    held["charge"] = one("running-steps", "alive")
    drain("completed-steps")
    call("cancel-workflow", id=order("cancelled")["id"])
    for key in ["undoing", "stuck", "undone"]:
        charge, pack = take(f"{key}-steps", limit=2)
        call("complete", receipt=pack["receipt"], result="packed")
        call("fail", receipt=charge["receipt"], error="card declined", retry=False)
    held["undo"] = one("undoing-undo", "alive")
    call("complete", receipt=one("stuck-undo"))
    call("fail", receipt=one("stuck-undo"), error="warehouse is closed")
    drain("undone-undo")

    def trade(key, side, quantity, price, day):
        return call("post-transaction", account="fund", token="ETH", key=key, side=side, quantity=quantity,
                    unitPrice=price, localUnitPrice=price + "1", fee="0.5", localFee="0.45", date=f"2024-01-{day}")["id"]

    first = trade("a", "buy", "3", "1000.1", "02")
    wrong = trade("b", "buy", "7.000000000000000000000001", "1200.7", "03")
    trade("c", "sell", "1", "1500.3", "03")
    trade("d", "buy", "1", "900.9", "09")
    call("correct-transaction", id=first, reason="typo", quantity="4")
    call("correct-transaction", id=first, reason="late fee", fee="2")
    call("correct-transaction", id=wrong, reason="never happened", void=True)
    sql("""insert into dibs.transaction (account, token, side, quantity, unit_price, date)
           values ('fund', 'SOL', 'buy', 3, 33.333333333333333333333333, '2024-02-01')""")
    for file, account in IMPORTS:
        dibs("import", OUT / file, "--account", account)

    fill_jobs_in_progress(held)
    fill_waiting_workflows(held)
    fill_ledger_history()

    dump = run("pg_dump", URL, "--schema=dibs", "--no-owner", "--rows-per-insert=100")
    # Comments between statements, psql's own commands, and the schema, which the tests make.
    dump = re.sub(r"(?m)^--\n-- .*\n--\n\n*|^\\(un)?restrict .*\n|^CREATE SCHEMA dibs;\n", "", dump)
    (OUT / "database.sql").write_text(re.sub(r"\n{3,}", "\n\n", dump).strip() + "\n")
    return held


def fill_jobs_in_progress(held):
    call("set-queue", queue="long", retention=FOREVER, failedRetention=FOREVER, onFailed="alerts")
    for key in ["running", "snoozed"]:
        call("enqueue", queue="long", key=key, keyUntil="ended",
             traceparent="00-4bf92f3577b34da6a3ce929d0e0e4736-00f067aa0ba902b7-01")
        held[f"long-{key}"] = receipt = one("long", "alive")
        call("checkpoint", receipt=receipt, name="upload", value={"etag": key})
        call("checkpoint", receipt=receipt, name="no value")
        call("set-progress", receipt=receipt, progress={"percent": 40})
    call("release", receipt=held["long-snoozed"], delay="1h")
    call("set-queue", queue="debounced", retention=FOREVER)
    for version in [1, 2]:
        call("enqueue", queue="debounced", key="doc", keyUntil="started", replace=True, payload=version, delay="1h")
    call("set-queue", queue="fair", order="fair", retention=FOREVER)
    call("enqueue-batch", jobs=[{"queue": "fair", "group": group, "payload": n} for n, group in enumerate("aaabbc")])
    call("complete", receipt=one("fair"))
    call("set-schedule", name="lone", cron="0 0 1 1 *", overlap="skip", job={"queue": "lone"})
    call("run-schedule", name="lone")


def fill_waiting_workflows(held):
    for key in ["held", "waiting", "signalled", "spawned"]:
        call("set-queue", queue=f"{key}-steps", retention=FOREVER)
        call("start-workflow", name="review", key=key, onFailure="hold", steps=[
            {"name": "draft", "queue": f"{key}-steps", "maxAttempts": 1},
            {"name": "approve", "signal": True, "timeout": FOREVER},
            {"name": "publish", "queue": f"{key}-steps"}])
        held[f"draft-{key}"] = one(f"{key}-steps", "alive")
    call("fail", receipt=held["draft-held"], error="no such author")
    call("complete", receipt=held["draft-waiting"], result="text")
    call("signal-workflow", name="review", key="signalled", step="approve", result="early")
    call("complete", receipt=held["draft-spawned"], spawn=[{"name": "proofread", "queue": "spawned-steps"}])


def fill_ledger_history():
    def post(key, side, quantity, day, **more):
        call("post-transaction", account="shares", token="ACME", key=key, side=side, quantity=quantity,
             date=f"2024-01-{day}", **more)

    post("first", "buy", "3", "05", total="100")
    post("forgotten", "buy", "2", "03", unitPrice="30", backdate=True, reason="found in an old statement")
    post("split", "split", "45", "10")
    post("out", "withdrawal", "5", "12")
    post("sold", "sell", "7", "20", total="50", fee="1")
    post("late", "buy", "1", "15", unitPrice="4", backdate=True, reason="settled late")


def drain(queue):
    while jobs := take(queue):
        call("complete", receipt=jobs[0]["receipt"], result={"did": jobs[0]["payload"]})


def read_everything():
    for job in call("list-jobs", limit=1000)["jobs"]:
        call("get-job", id=job["id"])
    for state in ["waiting", "running", "completed", "failed", "cancelled"]:
        call("list-jobs", queue="mail", state=state)
    for function, request in [
            ("list-jobs", {}), ("list-queues", {}), ("list-schedules", {}), ("list-workflows", {}), ("list-executors", {}),
            ("list-accounts", {}), ("list-balances", {"account": "savings"}),
            ("list-snapshots", {"account": "shares", "token": "ACME"}), ("list-transactions", {"account": "shares"}),
            ("list-transactions", {"account": "shares", "order": "newest"})]:
        call(function, **request, limit=2, cursor=call(function, **request, limit=1)["cursor"])
    call("get-job", queue="mail", key="once")
    for function in ["list-executors", "list-schedules", "list-accounts"]:
        call(function)
    read_totals()
    for account in ["fees", "fund", "savings", "coins", "wallet", "shares"]:
        call("list-gains", account=account)
        call("list-transactions", account=account)
        for balance in call("list-balances", account=account)["balances"]:
            call("list-snapshots", account=account, token=balance["token"])
    call("get-balance", account="fund", token="ETH", date="2024-01-05")


def read_totals():
    call("list-queues")
    call("verify-ledger")
    for workflow in call("list-workflows")["workflows"]:
        call("get-workflow", id=workflow["id"])


def finish(held):
    alive = [held[name] for name in ["cancel-asked", "running", "head", "capped", "charge", "undo",
                                     "long-running", "draft-signalled"]]
    call("heartbeat", receipts=alive + [held["completed"]], lease="1h")
    take("mail", "alive", limit=4, requestId="first")
    call("complete", receipt=held["completed"])
    call("fail", receipt=held["failed"])
    call("reap")
    call("complete", receipt=held["abandoned"], status=409)
    call("release", receipt=held["cancel-asked"])
    call("complete", receipt=held["running"], result=1)
    one("mail", "w", wait="10s")
    call("retry-failed", queue="mail")
    call("retry-job", id=call("get-job", queue="mail", key="cancelled")["id"])
    drain("mail")
    drain("ordered")
    call("complete", receipt=held["head"])
    call("retry-job", id=held["blocker"])
    drain("ordered")
    take("capped", "alive", limit=9)
    take("capped", "other", limit=9)
    take("paused")

    drain("running-steps")
    call("complete", receipt=held["charge"], result={"paid": "9.99"})
    drain("running-steps")
    call("complete", receipt=held["undo"])
    call("retry-failed", queue="stuck-undo")
    for key in ["undoing", "stuck", "cancelled"]:
        drain(f"{key}-undo")

    trade = {"account": "fund", "token": "ETH", "side": "sell", "unitPrice": "1500.3", "localUnitPrice": "1500.31",
             "fee": "0.5", "localFee": "0.45"}
    call("post-transaction", **trade, key="c", quantity="1", date="2024-01-03")
    call("post-transaction", **trade, key="c", quantity="2", date="2024-01-03", status=409)
    call("post-transaction", **trade, quantity="1", date="2024-01-04", status=409)
    call("post-transaction", **trade, quantity="99", date="2024-02-01", status=409)
    call("post-transaction", **trade, quantity="1.5", date="2024-02-01")
    first = call("list-transactions", account="fund", token="ETH")["transactions"][0]
    call("correct-transaction", id=first["id"], reason="again", unitPrice="1001")

    call("post-transaction", account="shares", token="ACME", key="split", side="split", quantity="45", date="2024-01-10")
    call("post-transaction", account="shares", token="ACME", side="sell", quantity="2", unitPrice="5", date="2024-01-13",
         backdate=True, reason="missed")
    call("list-snapshots", account="shares", token="ACME")

    call("checkpoint", receipt=held["long-running"], name="upload", value="again")
    call("enqueue", queue="long", key="running", keyUntil="ended")
    call("complete", receipt=held["long-running"])
    call("fail", receipt=one("long"), error="gave up", retry=False)
    call("enqueue", queue="debounced", key="doc", keyUntil="started", replace=True, payload=3)
    for queue in ["alerts", "debounced", "fair"]:
        drain(queue)

    call("retry-failed", queue="held-steps")
    call("complete", receipt=held["draft-signalled"])
    for key in ["held", "waiting", "signalled", "spawned"]:
        drain(f"{key}-steps")
        call("signal-workflow", name="review", key=key, step="approve", result="yes")
        drain(f"{key}-steps")

    order("running")
    call("enqueue", queue="mail", key="completed")
    call("enqueue", '{"queue":"mail","unique":true,"payload":{"b":[2],"a":1}}')
    call("enqueue", queue="mail", key="once", oncePer=FOREVER)
    read_totals()


def save_transcript(name):
    """What differs from run to run becomes "<varies>": times and uids of the present, and the text of cursors."""
    now = datetime.datetime.now(datetime.timezone.utc)

    def mask(found):
        near = abs(datetime.datetime.fromisoformat(found[1] + "+00:00") - now) < datetime.timedelta(days=2)
        return '"<varies>"' if near else found[0]

    def mask_uid(found):
        made_at = int(found[1] + "0" * 7, 16) / 1e6
        return '"uid":"<varies>"' if made_at > now.timestamp() - 2 * 86400 else found[0]

    with open(OUT / name, "w") as file:
        for line in transcript:
            request, reply = line.split(',"reply":', 1)
            reply = re.sub(r'"(\d{4}-\d\d-\d\dT\d\d:\d\d:\d\d)[.\d]*Z"', mask, reply)
            reply = re.sub(r'"uid":"([0-9a-f]{8})[^"]*"', mask_uid, reply)
            print(request, re.sub(r'"cursor":"[^"]*"', '"cursor":"<varies>"', reply), sep=',"reply":', file=file)
    transcript.clear()


def save_interface():
    shutil.copy(CHECKOUT / "src/main/resources/openapi.json", INTERFACE)
    facts = sql((INTERFACE / "interface.sql").read_text()).splitlines()
    (INTERFACE / "sql.txt").write_text("".join(f"{fact}\n" for fact in facts if DOCUMENTED_SQL.match(fact)))

    flags = []
    for command in [""] + re.findall(r"(?m)^  ([a-z-]+)  ", dibs("--help").split("Commands:")[1].split("Exit codes:")[0]):
        options = re.findall(r"(?m)^ {2}(?:(-\w), | {4})(--[a-z-]+=?)", dibs(*command.split(), "--help"))
        flags.append(" ".join(filter(None, ["dibs", command, *(name for pair in options for name in pair)])))
    (INTERFACE / "flags.txt").write_text("\n".join(flags) + "\n")


def go_on(held):
    transcript.clear()
    read_everything()
    save_transcript("reads.jsonl")
    for _, account in IMPORTS + [(None, "fund"), (None, "shares")]:
        (OUT / f"export-{account}.csv").write_text(dibs("export", "--account", account))
    finish(held)
    save_transcript("work.jsonl")
    save_interface()


with tempfile.TemporaryDirectory() as name:
    os.chmod(name, 0o777)
    past = {"LD_PRELOAD": glob.glob("/usr/lib/*/faketime/libfaketime.so.1")[0], "FAKETIME_DONT_FAKE_MONOTONIC": "1",
            "FAKETIME": str(int(FILLED_AT.timestamp() - time.time()))}
    receipts = serve(Path(name), past, fill)
    serve(Path(name), {}, lambda: go_on(receipts))
