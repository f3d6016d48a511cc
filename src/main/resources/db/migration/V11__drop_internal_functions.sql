-- Drops every internal function, view and trigger, so that the feature scripts can make them in any
-- shape. What the manual offers stays, since users' own objects may depend on it.

-- A drop takes the grants with it. upgrade/3_grants.sql gives them back later in this transaction.
select set_config('dibs.earlier_objects', jsonb_agg(o)::text, true)
from (
  select 'routine' as kind, proname as name, pg_get_userbyid(proowner) as owner, prosecdef as was_definer,
    coalesce(proacl, acldefault('f', proowner))::text as acl
  from pg_proc where pronamespace = 'dibs'::regnamespace
  union all
  select 'table', relname, pg_get_userbyid(relowner), false, coalesce(relacl, acldefault('r', relowner))::text
  from pg_class where relnamespace = 'dibs'::regnamespace and relkind in ('r', 'v', 'S')) o;

do $$
declare
  -- They go by name, since a role named dibs makes its own objects in this schema too.
  c_internal constant name[] := '{
    activity, activity_within, add_jobs, advance, advance_schedules, after_correction, after_transaction, announce,
    apply_effects, audit_journal, audit_rows, audited_values, await_signals, backoff, balance_after, balances_on,
    before_correction, before_transaction, begin_steps, begin_undoing, cancel_job, cancel_jobs, cancel_workflow, candidate_jobs,
    change_jobs, check_job, check_json, check_many, check_name, check_spawn, checkpoint_size, checkpoint_text, checkpoints_of,
    claim_jobs, claim_next, claim_shared, claim_together, claims_to_try, claims_worth_trying, clear_steps, close_steps,
    complete_claims, complete_held, complete_jobs, complete_shared, complete_text, complete_together, complete_with_effects,
    contest_key, contest_keys, context_bytes, context_limit_bytes, context_of, correct_values, count_held_groups, count_jobs,
    count_retrying, create_workflow, defer_schedule, define_schedule, delete_jobs, delete_queue, delete_schedule,
    delete_some_jobs, due_schedules, duty_deadline, effects_of, empty_balance, end_as_completed, end_attempt, end_signals,
    end_steps, end_turns, end_undos, enqueue_jobs, enqueue_rows, enqueue_text, enqueue_texts, entry_points, executor_room,
    executor_status, fail_job, fail_steps, few_in_state, find_jobs, fire_schedules, first_between, fit_reply,
    forget_checkpoints, forget_released_runs, gains, give_back, guard_connections, guard_durability, guard_leave_mark,
    guard_lock_waits, guard_observe, guard_prepared, guard_replicas, guard_spared_as, guard_tables, guard_take_turn,
    guard_terminate, guard_transactions, guard_wal_position, has_claimable, has_expired, heartbeat, held_by, in_millis,
    inline_bytes, insert_steps, is_checkpoint, is_json, is_ledger_decimal, is_out_of_reach, is_posting, is_time_to_mark,
    job_attempt, job_bodies, job_state, job_status, keep_ungrouped_turn, lane_of, lane_offer, lanes_after, lanes_end,
    ledger_quotient, link_spawned, lock_claim, lock_free_jobs, lock_key, lock_owners_of, lock_position, lock_unclaimed,
    log_rate, mark_executor, matching_jobs, may_retry, millis, name_behind, name_bytes, next_balance, next_level,
    offers_in_order, offers_in_turn, oldest_due, open_jobs, open_workflows, owner_allows_retry, owner_context, owner_has_ended,
    owner_jobs_ended, owner_jobs_retried, owner_lock, owner_names_queue, pause_schedule, pick_at_level, pick_from_front,
    pick_from_lanes, pick_in_order, pin_plans, policy, post_and_enqueue, post_many, post_to_position, post_transactions, prune,
    prune_state, prune_workflow, prune_workflows, push_gone, push_next_due, push_targets, push_targets_among, queue_names,
    queue_room, queue_status, queues_in_use, queues_with_work, rate_total, read_bodies, read_receipt, reap, reap_claims,
    recompute_from, record_effects, refresh_lanes, refuse, refuse_backdated, refuse_date, refuse_item, refuse_ledger_write,
    refuse_local_price, refuse_lost_claim, release_job, repeated_transaction, replace_job, replay_journal, report_failures,
    request_of, require_job, require_unused_queue, results_of_steps, resume_steps, retake_keys, retry_failed, retry_job,
    retry_job_afresh, retry_jobs, roles_with, run_schedule, save_checkpoint, set_progress, set_queue, set_schedule, settle,
    settle_with_posts, signal_workflow, snapshot, sort_due, sort_id, spawn_steps, spelling_fault, start_steps,
    start_steps_after, start_workflow, state_of, stop_steps, take_keys, tend_lanes, time_out, time_out_signal, time_out_signals,
    touch_lanes, traceparent_of, transaction_fault, transaction_version, try_lock_jobs, uid_of, undo_claim, undo_next,
    unfit_to_share, unit_price_of, update_balances, update_job, watch_key, watch_queues, with_prices, workflow_has_expired,
    workflow_keyed_name, workflow_retentions, workflow_step_result, workflow_step_status}';
  v_left text[] := array(
    select format('drop trigger %I on dibs.%I', t.tgname, c.relname)
    from pg_trigger t join pg_class c on c.oid = t.tgrelid join pg_proc p on p.oid = t.tgfoid
    where c.relnamespace = 'dibs'::regnamespace and p.pronamespace = 'dibs'::regnamespace and p.proname = any (c_internal)
    union all
    select format('drop view dibs.%I', c.relname) from pg_class c
    where c.relnamespace = 'dibs'::regnamespace and c.relkind = 'v' and c.relname = any (c_internal)
    union all
    select format('drop routine dibs.%I(%s)', p.proname, pg_get_function_identity_arguments(p.oid)) from pg_proc p
    where p.pronamespace = 'dibs'::regnamespace and p.proname = any (c_internal));
  v_round text[];
  v_drop text;
  v_dependent text;
  v_dependents text[];
begin
  -- They depend on each other, so they go in rounds. CASCADE would silently take users' objects too.
  while v_left <> '{}' loop
    v_round := v_left;
    v_left := '{}';
    v_dependents := '{}';
    foreach v_drop in array v_round loop
      begin
        execute v_drop;
      exception when dependent_objects_still_exist then
        get stacked diagnostics v_dependent = pg_exception_detail;
        v_left := v_left || v_drop;
        v_dependents := v_dependents || v_dependent;
      end;
    end loop;
    if v_left = v_round then
      raise dependent_objects_still_exist using message = format(
        'Objects of your own depend on internals of Dibs. Drop them, migrate, and make them again: %s',
        array_to_string(v_dependents, '; '));
    end if;
  end loop;
end $$;

-- These gain arguments, so a later migration drops them. A view or an SQL-standard function body is
-- bound to the very function that it was made with. Where there is one, that function stays under
-- another name, and hands its arguments on with the caller's rights.
do $$
declare
  v_bound record;
begin
  set local check_function_bodies = off;
  for v_bound in
    select p.oid::regprocedure as signature, p.proname as name, p.proname || '_revision_2' as kept_name,
      pg_get_function_arguments(p.oid) as arguments, pg_get_function_result(p.oid) as result,
      (select string_agg('$' || n, ', ') from generate_series(1, p.pronargs) n) as passed
    from pg_proc p
    where p.pronamespace = 'dibs'::regnamespace
      and p.proname in ('post_transaction', 'correct_transaction', 'enqueue', 'enqueue_keyed', 'enqueue_many')
      and exists (select from pg_depend d where (d.refclassid, d.refobjid) = (p.tableoid, p.oid))
  loop
    execute format('alter function %s rename to %I', v_bound.signature, v_bound.kept_name);
    execute format(
      'create or replace function dibs.%I(%s) returns %s language sql as %L', v_bound.kept_name, v_bound.arguments,
      v_bound.result, format('select * from dibs.%I(%s)', v_bound.name, v_bound.passed));
  end loop;
  set local check_function_bodies = default;
end $$;
