-- Completing from SQL. It raises unless this very call completes the job, so that the caller's own
-- writes commit exactly once.

-- Returns the job's id.
create or replace function dibs.complete_text(receipt text, result text default null) returns text
language plpgsql as $$
declare
  v_held record;
begin
  perform dibs.check_json('result', result);
  v_held := dibs.read_receipt(receipt);
  if (dibs.complete_and_follow_up(array[v_held.id], array[v_held.token], array[result], false, null)).outcomes[1] <> 'completed' then
    perform dibs.refuse_lost_claim();
  end if;
  return v_held.id;
end $$;

-- The public name only casts, with the caller's rights, since a cast can be the caller's own code.
create or replace function dibs.complete(receipt text, result anycompatible default null::text) returns text
language plpgsql as $$
begin
  return dibs.complete_text(receipt, result::text);
end $$;
