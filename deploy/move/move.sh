#!/bin/bash
# Moves a live Dibs database to another PostgreSQL by logical replication. docs/operating/moving.md is the runbook.
#
# The old database keeps the move's stage, and each step is one transaction or can be repeated:
#   copying  it accepts writes, and the new one follows it, closed to everyone else
#   fenced   neither accepts writes, and the fence can still be lifted
#   moved    the fence stays for good, and the new one is open or about to be
set -euo pipefail
shopt -s inherit_errexit

usage() {
  echo "Usage: OLD_URL=postgres://... NEW_URL=postgres://... move.sh COMMAND

  check     names whatever stands in the way, and changes nothing
  copy      copies the database, and leaves the new one following the old one
  compare   compares every row of the two
  cut-over  compares, fences the old database for good, and opens the new one
  abort     gives the move up, unless it has been cut over

Both URLs name a superuser. Set OLD_URL_FROM_NEW if the new server reaches the old one by another URL." >&2
  exit 2
}

[[ $# == 1 && $1 =~ ^(check|copy|compare|cut-over|abort)$ && -n ${OLD_URL:-} && -n ${NEW_URL:-} ]] || usage
here=$(dirname "${BASH_SOURCE[0]}")
source "$here/sessions.sh"

stage='' slot='' target=''
may_be_fenced=false

# connect old|new URL
connect() {
  [[ $2 =~ ^postgres(ql)?:// && ! $2 =~ [?\&]password= ]] ||
    fail "the $1 database's URL must have the form postgres://user:password@host:port/database"
  open_session "$1" "$2"
  holds "$1" "current_setting('is_superuser')::boolean" || fail "the $1 database's URL does not name a superuser"
  holds "$1" "not pg_is_in_recovery()" || fail "the $1 database is a standby: name its primary"
  run "$1" "$(<"$here/tools.sql") $(<"$here/checks.sql")"
  # The session of a run that was killed may need a moment to end.
  local try
  for try in {1..100}; do
    if holds "$1" "pg_try_advisory_lock(hashtext('dibs_move $1'), 0)"; then
      return
    fi
    run "$1" "select pg_sleep(0.1)"
  done
  fail "another move.sh is still at work on the $1 database, after $try tries"
}

read_stage() {
  local row=
  if holds old "to_regclass('dibs_move.state') is not null"; then
    row=$(ask old "select stage, slot, target from dibs_move.state")
  fi
  IFS='|' read -r stage slot target <<<"$row"
}

connect_both() {
  connect old "$OLD_URL"
  connect new "$NEW_URL"
  read_stage
  if [[ -n $stage ]] && ! is_target; then
    [[ $stage != moved ]] || fail "the old database has already moved to another than NEW_URL names"
    fail "the old database is being moved to another than NEW_URL names: finish that move, or abort it"
  fi
}

is_target() {
  holds new "pg_temp.identity() = '$target'"
}

is_subscribed() {
  holds new "exists (select from pg_subscription where subname = 'dibs_move' and subslotname = '$slot')"
}

dump_schema() {
  (exec_on "$OLD_URL" pg_dump --schema-only --encoding=UTF8 --exclude-schema=dibs_move --no-publications --no-subscriptions)
}

# Without the lines that differ between two dumps of one schema.
checksum_of_dump() {
  grep -Ev '^(\\(un)?restrict |-- Dumped |$)' | cksum
}

refusals() {
  local major="select current_setting('server_version_num')::integer / 10000" old_major new_major dumper needs clock
  old_major=$(ask old "$major")
  new_major=$(ask new "$major")
  dumper=$(pg_dump --version)
  [[ $dumper =~ [0-9]+ ]] && dumper=${BASH_REMATCH[0]}
  if ((new_major < old_major)); then
    echo "new: PostgreSQL $new_major is older than the old database's $old_major"
  elif ((dumper < old_major || dumper > new_major)); then
    echo "pg_dump is of version $dumper: put one from $old_major to $new_major on the PATH"
  fi

  ask old "select 'old: ' || cause from (table refusal_on_either_side union all table refusal_on_old_side) found"
  ask new "select 'new: ' || cause from refusal_on_either_side"
  [[ -n $stage ]] || ask old "select 'old: ' || cause from refusal_to_publish"
  is_subscribed || ask new "select 'new: ' || cause from refusal_to_subscribe"

  needs=$(ask old "select quote_literal(array_agg(fact)) from surrounding where is_needed")
  ask new "select 'new: it lacks ' || fact from (select unnest($needs::text[]) except select fact from surrounding) lacking (fact) order by 1"

  clock=$(ask old "select clock_timestamp()")
  ask new "select 'new: its clock is over 2 seconds off the old one''s, which would shift every lease'
    where abs(extract(epoch from clock_timestamp() - '$clock')) > 2"
}

check() {
  echo "Checking both databases"
  local causes
  causes=$(refusals)
  [[ -z $causes ]] || fail "the move is refused:"$'\n'"$causes"
}

readonly PULSE_TABLE='create schema dibs_move; create table dibs_move.pulse (beat uuid primary key default gen_random_uuid())'

publish() {
  echo "Publishing the old database"
  target=$(ask new "select pg_temp.identity()")
  local tables
  tables=$(ask old "select string_agg('only ' || name, ', ') from moved_table")
  run old "begin; $PULSE_TABLE;
    create table dibs_move.state as
      select 'copying' as stage, 'dibs_move_' || left(md5(gen_random_uuid()::text), 12) as slot, '$target' as target,
        revision, null as schema_checksum, null as last_beat
      from dibs.revision;
    create publication dibs_move for table dibs_move.pulse, $tables;
    commit"
  read_stage
}

subscribe() {
  echo "Closing the new database"
  run new "select pg_temp.set_read_only(true); select pg_temp.end_sessions()"

  # Only here, before any row is copied. A slot made again later would skip what was written in between.
  echo "Making the replication slot, which waits for the transactions that are open"
  run old "select pg_create_logical_replication_slot('$slot', 'pgoutput')
    where not exists (select from pg_replication_slots where slot_name = '$slot')"

  echo "Copying the schema"
  local schema checksum
  schema=$(dump_schema)
  checksum=$(checksum_of_dump <<<"$schema")
  run old "update dibs_move.state set schema_checksum = '$checksum'"
  # The subscription holds a password, which must reach neither the server's log nor an error's text.
  run new "begin;
    $schema
    $PULSE_TABLE;
    select pg_temp.raise_fence(false, 'this database accepts no writes until its move is cut over');
    set local log_statement = none; set local log_min_error_statement = panic; set local log_min_duration_statement = -1;
    set local log_min_duration_sample = -1;
    create subscription dibs_move connection $(literal "${OLD_URL_FROM_NEW:-$OLD_URL}") publication dibs_move
      with (create_slot = false, slot_name = '$slot');
    commit"
}

require_slot() {
  holds old "exists (select from pg_replication_slots where slot_name = '$slot' and wal_status is distinct from 'lost')" ||
    fail "the replication slot is lost, as after a failover: abort the move, and begin again"
}

# PostgreSQL repeats a failed copy for ever. Version 14 does not count the failures.
replication_errors() {
  if holds new "to_regclass('pg_stat_subscription_stats') is not null"; then
    ask new "select t.apply_error_count + (select sum(value::bigint) from jsonb_each_text(to_jsonb(t)) where key ~ '^sync.*error_count')
      from pg_stat_subscription_stats t join pg_subscription s on s.oid = t.subid where s.subslotname = '$slot'"
  else
    echo 0
  fi
}

# await CONDITION, on the new side and for as long as replication is sound.
await() {
  local before errors
  before=$(replication_errors)
  until holds new "$1"; do
    require_slot
    errors=$(replication_errors)
    ((errors < before + 3)) || fail "replication keeps failing, and the new server's log says why"
    # While nothing is written, the new side looks for tables to copy only once a second.
    beat old >/dev/null
    run new "select pg_sleep(0.03)"
  done
}

# Changes arrive in the order of their commits. So where a beat has arrived, all before it has.
beat() {
  ask "$1" "insert into dibs_move.pulse default values returning beat"
}

has_arrived() {
  echo "exists (select from dibs_move.pulse where beat = '$1')"
}

# arrives_within BEAT MILLISECONDS
arrives_within() {
  local deadline
  deadline=$(ask new "select clock_timestamp() + interval '$2 ms'") || exit 1
  until holds new "$(has_arrived "$1")"; do
    holds new "clock_timestamp() < '$deadline' from pg_sleep(0.005)" || return 1
  done
}

# Returns once the new side is so close behind that a pause will be short.
catch_up() {
  local sent try
  for try in {1..50}; do
    sent=$(beat old)
    if arrives_within "$sent" 250; then
      return
    fi
    await "$(has_arrived "$sent")"
  done
  fail "the new database stayed over 250 ms behind in $try tries: try again under less load"
}

await_copy() {
  echo "Waiting for the rows"
  await "not exists (select from pg_subscription_rel where srsubstate <> 'r')"
}

copy() {
  [[ $stage != fenced && $stage != moved ]] || fail "the cut-over has begun: run cut-over again"
  check
  [[ -n $stage ]] || publish
  is_subscribed || subscribe
  await_copy
  # Replication brings no statistics.
  run new "analyze"
  catch_up
  echo "The new database follows the old one. List both in DATABASE_URL, and then run cut-over."
}

require_copy() {
  if [[ -z $stage ]] || ! is_subscribed; then
    fail "the new database does not follow the old one: run copy first"
  fi
  require_slot
}

require_same_schema() {
  local checksum
  checksum=$(dump_schema | checksum_of_dump)
  holds old "schema_checksum = '$checksum' from dibs_move.state" ||
    fail "the old database's schema or grants have changed since the copy: abort the move, and begin again"
}

open_readers() {
  open_session old_reader "$OLD_URL"
  open_session new_reader "$NEW_URL"
  run old_reader "$(<"$here/tools.sql")"
  run new_reader "$(<"$here/tools.sql")"
}

take_snapshots() {
  run old_reader "begin isolation level repeatable read; select 1"
  run new_reader "begin isolation level repeatable read; select 1"
}

# compare_snapshots WHAT_A_DIFFERENCE_MEANS
compare_snapshots() {
  local old_sums new_sums
  send old_reader "select pg_temp.checksums(); commit"
  send new_reader "select pg_temp.checksums(); commit"
  old_sums=$(receive old_reader)
  new_sums=$(receive new_reader)
  if [[ $old_sums != "$new_sums" ]]; then
    grep -Fvx -- "$new_sums" <<<"$old_sums" | sed 's/^/old: /' >&2 || true
    grep -Fvx -- "$old_sums" <<<"$new_sums" | sed 's/^/new: /' >&2 || true
    fail "the two databases differ$1"
  fi
  echo "Every row is the same on both sides"
}

# Writers wait just long enough for both sides to take a snapshot of one moment, and go on while those are read.
compare() {
  echo "Comparing the two databases"
  local try sent
  for try in {1..20}; do
    catch_up
    run old "begin; set local statement_timeout = '700ms'; select pg_temp.end_sessions('{autovacuum worker}')"
    if holds old "pg_temp.try_locking('share', '500ms')"; then
      patience=5
      sent=$(beat old_reader)
      if arrives_within "$sent" 500; then
        take_snapshots
        run old "rollback"
        patience=
        compare_snapshots ": abort the move, and begin again"
        return
      fi
      patience=
    fi
    run old "rollback; select pg_sleep(1)"
  done
  fail "found no moment to compare in $try tries: a transaction that has written stays open on the old database"
}

fence() {
  echo "Making the old database read-only"
  run old "begin; update dibs_move.state set stage = 'fenced'; select pg_temp.set_read_only(true); commit"
  echo "Fencing the old database"
  run old "begin; select pg_temp.take_over('share row exclusive');
    select pg_temp.raise_fence(true, 'this database has moved, and accepts no more writes'); commit"
  holds old "(select revision from dibs.revision) = (select revision from dibs_move.state) and not exists (
      select oid from moved_table
      except select r.prrelid from pg_publication_rel r join pg_publication p on p.oid = r.prpubid where p.pubname = 'dibs_move')" ||
    fail "the old database's schema has changed since the copy: abort the move, and begin again"
}

hand_over() {
  echo "Handing over the last writes and the sequences"
  local sent positions copied last
  sent=$(beat old)
  arrives_within "$sent" 5000 || fail "the last writes did not arrive within 5 seconds"
  positions=$(ask old "select pg_temp.sequence_positions()")
  # Replication commits without waiting for the disk. This commit waits, and so for all before it.
  run new "$positions"
  last=$(beat new)
  copied=$(ask new "select pg_temp.sequence_positions()")
  [[ $copied == "$positions" ]] || fail "the sequences of the two databases differ"
  take_snapshots

  echo "Making the fence final"
  run old "update dibs_move.state set stage = 'moved', last_beat = '$last'"
  stage=moved
}

open_new() {
  echo "Opening the new database"
  # A session that began before this commit would stay read-only. One that began after it may already be writing.
  run new "begin; select pg_temp.drop_subscription(); select pg_temp.lift_fence(); drop schema dibs_move cascade; commit;
    select clock_timestamp() as opened \\gset
    select pg_terminate_backend(pid) from pg_stat_activity
    where datname = current_database() and backend_type = 'client backend' and backend_start < :'opened'
      and application_name <> current_setting('application_name')"
}

unpublish() {
  run old "select pg_temp.drop_slot('$slot'); drop publication if exists dibs_move"
}

# A read-only database would go on answering reads, with balances that are no longer true.
retire_old() {
  run old "select format('alter database %I connection limit 0', current_database()) \\gexec
    select pg_temp.end_sessions()"
  unpublish
}

cut_over() {
  if [[ $stage == moved ]] && holds new "to_regnamespace('dibs_move') is null"; then
    retire_old
    echo "The move is done. If its last comparison was cut short, recount the ledger with dibs doctor."
    return
  fi
  [[ $stage == moved ]] || may_be_fenced=true
  open_readers
  if [[ $stage == moved ]]; then
    local last
    last=$(ask old "select last_beat from dibs_move.state")
    holds new "$(has_arrived "$last")" ||
      fail "the new database has lost writes since they were handed over, as after a failover. The old one has them all"
    take_snapshots
  else
    require_copy
    if [[ $stage == copying ]]; then
      check
      await_copy
      require_same_schema
      compare
      # The comparison may have taken long.
      require_same_schema
      catch_up
    fi
    patience=10
    fence
    hand_over
  fi
  open_new
  patience=
  echo "The new database accepts writes"
  retire_old
  compare_snapshots ", and the new one is already open. The old one still has every row as of the cut-over"
  echo "The move is done. Take the old host out of DATABASE_URL."
}

# Only while the stage on the old side itself says that the new one cannot have opened.
lift_fence() {
  if [[ $stage == fenced ]]; then
    run old "begin; select pg_temp.lift_fence(); update dibs_move.state set stage = 'copying'; commit;
      select pg_temp.end_sessions()"
    echo "The fence is lifted: the old database accepts writes again"
  fi
}

# The old side comes first and needs nothing of the new one, which may be why the move is given up.
abort() {
  connect old "$OLD_URL"
  read_stage
  [[ -n $stage ]] || fail "no move is under way"
  [[ $stage != moved ]] || fail "the move has been cut over, and cannot be undone: run cut-over to finish it"
  lift_fence
  (
    connect new "$NEW_URL"
    if is_subscribed; then
      run new "select pg_temp.drop_subscription()"
    fi
  ) &
  wait $! || echo "The new database may still try to follow: drop its subscription dibs_move" >&2
  unpublish
  run old "drop schema dibs_move cascade"
  echo "The move is given up. Take the new host out of DATABASE_URL, and only then drop the new database."
}

# A cut-over that fails must not leave both sides closed.
finish() {
  local status=$?
  trap 'close_sessions; rm -rf "$pipes"' EXIT
  close_sessions
  if ((status != 0)) && $may_be_fenced; then
    (
      patience=30
      connect old "$OLD_URL"
      read_stage
      lift_fence
      [[ $stage != moved ]] || echo "The old database is fenced for good: run cut-over again to finish" >&2
    ) &
    wait $! || echo "The old database may be fenced: run cut-over again, or abort" >&2
  fi
  rm -rf "$pipes"
  exit "$status"
}

trap finish EXIT
trap 'exit 130' INT TERM HUP
# A session that has ended shows when its answer is read.
trap '' PIPE

case $1 in
  check) connect_both; check; echo "Nothing stands in the way." ;;
  copy) connect_both; copy ;;
  compare) connect_both; require_copy; await_copy; open_readers; require_same_schema; compare ;;
  cut-over) connect_both; cut_over ;;
  abort) abort ;;
esac
