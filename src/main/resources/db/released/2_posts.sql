-- Posts and the jobs that commit with them. Posts are given as for dibs.post_transactions, and jobs
-- as for dibs.enqueue_jobs. p_job_posts says for each job which post it belongs to, counting from 1,
-- or 0 for none.

-- Posts, then enqueues every job whose post was created or that belongs to none. All the jobs go
-- in one call, which takes their keys in order. job_ids is null for the jobs left out.
create or replace function dibs.post_and_enqueue(
  p_field text, p_accounts text[], p_tokens text[], p_sides text[], p_quantities numeric[],
  p_unit_prices numeric[], p_local_unit_prices numeric[], p_fees numeric[], p_local_fees numeric[],
  p_dates date[], p_post_keys text[],
  p_job_posts integer[], p_queues text[], p_payloads text[], p_priorities integer[], p_delays_ms bigint[],
  p_run_ats timestamptz[], p_max_attempts integer[], p_groups text[], p_job_keys text[], p_once_per_ms bigint[],
  out ids bigint[], out created boolean[], out voided boolean[], out balances dibs.balance[], out job_ids bigint[])
language plpgsql as $$
declare
  v_places bigint[];
  v_ids bigint[];
begin
  select array_agg(p.id), array_agg(p.created), array_agg(p.voided), array_agg(p.balance)
  into ids, created, voided, balances
  from dibs.post_transactions(
    p_field, p_accounts, p_tokens, p_sides, p_quantities, p_unit_prices, p_local_unit_prices, p_fees,
    p_local_fees, p_dates, p_post_keys) p;
  if p_queues is null then
    return;
  end if;

  select array_agg(j.place), (dibs.enqueue_jobs(
    array_agg(j.queue), array_agg(j.payload), array_agg(j.priority), array_agg(j.delay_ms), array_agg(j.run_at),
    array_agg(j.max_attempts), array_agg(j.group_name), array_agg(j.key), array_agg(j.once_per_ms))).ids
  into v_places, v_ids
  from unnest(
    p_job_posts, p_queues, p_payloads, p_priorities, p_delays_ms, p_run_ats, p_max_attempts, p_groups,
    p_job_keys, p_once_per_ms)
    with ordinality j (post, queue, payload, priority, delay_ms, run_at, max_attempts, group_name, key, once_per_ms, place)
  where j.post = 0 or created[j.post]
  having count(*) > 0;

  job_ids := array_fill(null::bigint, array[cardinality(p_queues)]);
  for i in 1 .. coalesce(cardinality(v_places), 0) loop
    job_ids[v_places[i]] := v_ids[i];
  end loop;
end $$;

-- dibs.settle with posts. It is a function of its own so that a plain completion pays nothing for it.
create or replace function dibs.settle_with_posts(
  p_id bigint, p_token uuid, p_result text,
  p_accounts text[], p_tokens text[], p_sides text[], p_quantities numeric[], p_unit_prices numeric[],
  p_local_unit_prices numeric[], p_fees numeric[], p_local_fees numeric[], p_dates date[], p_post_keys text[],
  p_job_posts integer[], p_queues text[], p_payloads text[], p_priorities integer[], p_delays_ms bigint[],
  p_run_ats timestamptz[], p_max_attempts integer[], p_groups text[], p_job_keys text[], p_once_per_ms bigint[],
  out replayed boolean, out enqueued bigint[], out posted bigint[])
language plpgsql as $$
begin
  select * into replayed, enqueued, posted
  from dibs.settle(p_id, p_token, p_result, null, null, null, null, null, null, null, null, null);
  if not replayed then
    select array_remove(e.job_ids, null), e.ids into enqueued, posted
    from dibs.post_and_enqueue(
      'post', p_accounts, p_tokens, p_sides, p_quantities, p_unit_prices, p_local_unit_prices, p_fees,
      p_local_fees, p_dates, p_post_keys, p_job_posts, p_queues, p_payloads, p_priorities, p_delays_ms,
      p_run_ats, p_max_attempts, p_groups, p_job_keys, p_once_per_ms) e;
    perform dibs.record_effects(p_id, enqueued, posted);
  end if;
end $$;
