-- The helpers that the functions of revision 1 called. A call that waited for the migration's locks
-- goes on in the body that it began with, and so can still reach these. Most send it back to start
-- again in the new bodies, which an instance does by itself.

create or replace function dibs.touch_lanes(p_lanes text[]) returns void
language sql as $$ select dibs.touch_lanes(p_lanes, p_only_freed => false) $$;

do $$
declare
  v_signature text;
begin
  foreach v_signature in array array[
    'lane_offer(p_lane text, p_fifo boolean, p_hold boolean, p_cap integer, p_newest boolean, p_now timestamptz, p_limit integer)
       returns table (job_id bigint, priority integer, due_at timestamptz)',
    'pick_from_lanes(p_queue text, p_fifo boolean, p_hold boolean, p_cap integer, p_newest boolean, p_now timestamptz,
       p_limit integer) returns bigint[]',
    'fit_reply(p_queue text, p_ids bigint[]) returns bigint[]',
    'end_as_completed(p_ids bigint[], p_tokens uuid[], p_results text[], p_owned boolean) returns integer[]',
    'start_steps(p_workflow_ids bigint[], p_places integer[]) returns void',
    'start_steps_after(p_job_ids bigint[]) returns void',
    'stop_steps(p_workflow_ids bigint[]) returns void',
    'end_steps(p_job_ids bigint[], out advancing_job_ids bigint[], out running_ids bigint[], out failing_ids bigint[],
       out undoing_ids bigint[])',
    'prune_workflow(p_id bigint, p_ended_at timestamptz, p_now timestamptz) returns integer',
    'transaction_fault(p_side text, p_quantity numeric, p_unit_price numeric, p_local_unit_price numeric, p_fee numeric,
       p_local_fee numeric) returns text',
    'balance_after(b dibs.balance, p_side text, p_quantity numeric, p_unit_price numeric, p_local_unit_price numeric,
       p_fee numeric, p_local_fee numeric) returns dibs.balance',
    'replay_journal(p_account text, p_token text, p_from dibs.balance) returns setof dibs.balance',
    'update_balances(p_account text, p_token text, p_from dibs.balance) returns void',
    'repeated_transaction(p_account text, p_token text, p_side text, p_quantity numeric, p_unit_price numeric,
       p_local_unit_price numeric, p_fee numeric, p_local_fee numeric, p_date date, p_key text,
       out id bigint, out voided boolean)']
  loop
    execute format(
      'create or replace function dibs.%s language plpgsql as %L', v_signature,
      $body$begin raise serialization_failure using message = 'Dibs was upgraded during this call: run it again'; end$body$);
  end loop;
end $$;
