-- What a worker stores while it holds a job.

-- Says whether the job was asked to stop.
create or replace function dibs.set_progress(p_id bigint, p_token uuid, p_progress text) returns boolean
language plpgsql as $$
declare
  v_cancel_requested boolean;
begin
  update dibs.claim c set progress = p_progress where c.job_id = p_id and c.token = p_token
  returning c.cancel_requested into v_cancel_requested;
  if not found then
    perform dibs.refuse_lost_claim();
  end if;
  return v_cancel_requested;
end $$;

-- Stores a value under a name, and returns null; or returns the value that the name has already.
-- p_effects is kept for the job's completion. It counts towards the limit, but is in no reply.
create or replace function dibs.save_checkpoint(p_id bigint, p_token uuid, p_name text, p_value text, p_effects text default null)
returns text
language plpgsql as $$
declare
  v_job record;
  v_first text;
begin
  -- No ending gets past this lock until the commit, but heartbeats do.
  perform from dibs.claim c where c.job_id = p_id and c.token = p_token for key share;
  if not found then
    perform dibs.refuse_lost_claim();
  end if;
  select coalesce(j.checkpoint_count, 0) + 1 as count,
    coalesce(j.checkpoint_bytes, 0) + octet_length(p_value) + coalesce(octet_length(p_effects), 0) as bytes
  into v_job from dibs.job j where j.id = p_id for no key update;
  select k.value into v_first from dibs.checkpoint k where k.job_id = p_id and k.name = p_name;
  if found then
    return v_first;
  elsif v_job.count > 1000 then
    perform dibs.refuse('too_large', 'name is one too many: a job keeps at most 1000 checkpoints');
  elsif v_job.bytes > 1048576 then
    perform dibs.refuse('too_large', case when p_effects is null then 'value' else 'value, with what the step makes,' end
      || ' would take the job''s checkpoints over 1 MiB together');
  end if;
  insert into dibs.checkpoint (job_id, checkpoint_no, name, value) values (p_id, v_job.count, p_name, p_value);
  if p_effects is not null then
    insert into dibs.checkpoint_effects (job_id, checkpoint_no, effects) values (p_id, v_job.count, p_effects::jsonb);
  end if;
  update dibs.job j set
    checkpoint_count = v_job.count, checkpoint_bytes = v_job.bytes,
    size_bytes = j.size_bytes + dibs.checkpoint_size(p_name, octet_length(p_value))
  where j.id = p_id;
  return null;
end $$;

-- What a checkpoint adds to a reply.
create or replace function dibs.checkpoint_size(p_name text, p_value_bytes integer) returns integer
language sql immutable as $$ select 2 * octet_length(p_name) + p_value_bytes + 20 $$;

create or replace function dibs.forget_checkpoints(p_ids bigint[]) returns void
language plpgsql as $$
begin
  delete from dibs.checkpoint_effects k where k.job_id = any (p_ids);
  with forgotten as (
    delete from dibs.checkpoint k where k.job_id = any (p_ids)
    returning k.job_id, dibs.checkpoint_size(k.name, octet_length(k.value)) as bytes)
  update dibs.job j set checkpoint_count = null, checkpoint_bytes = null, size_bytes = j.size_bytes - freed.bytes
  from (select job_id, sum(bytes) as bytes from forgotten group by job_id) freed
  where j.id between freed.job_id and freed.job_id;
end $$;

call dibs.pin_plans('set_progress', 'save_checkpoint', 'forget_checkpoints');
