-- Starts a workflow whose steps come as parallel arrays.
create or replace function dibs.start_workflow(
  p_name text, p_key text, p_input text,
  p_names text[], p_needs text[], p_needed_by text[],
  p_queues text[], p_payloads text[], p_priorities integer[], p_groups text[], p_max_attempts integer[],
  p_undo_queues text[], p_undo_payloads text[], p_undo_max_attempts integer[],
  out id bigint, out created boolean, out state text)
language sql as $$
  select * from dibs.create_workflow(p_name, p_key, p_input, false, null, (
    select jsonb_agg(s) from unnest(
      p_names, p_queues, p_payloads, p_priorities, p_groups, p_max_attempts,
      p_undo_queues, p_undo_payloads, p_undo_max_attempts) s (
      name, queue, payload, priority, group_name, max_attempts, undo_queue, undo_payload, undo_max_attempts)),
    p_needs, p_needed_by)
$$;
