-- Removes what claims wrote down and nothing needs any more. Says whether there may be more.
create or replace function dibs.prune_claim_notes(p_now timestamptz, p_limit integer) returns boolean
language plpgsql as $$
declare
  v_names integer;
begin
  with marks as (
    delete from dibs.claim_mark where ctid = any (array(
      select m.ctid from dibs.claim_mark m where m.marked_at < p_now - interval '1 day' limit p_limit for update skip locked))),
  waits as (
    delete from dibs.waiting_claim where ctid = any (array(
      select w.ctid from dibs.waiting_claim w where w.executor > '' and w.began_at < p_now - interval '5 min'
      limit p_limit for update skip locked))),
  repeats as (
    delete from dibs.repeated_claim where ctid = any (array(
      select r.ctid from dibs.repeated_claim r where r.repeated_at < p_now - interval '1 hour' limit p_limit for update skip locked)))
  delete from dibs.named_claim where ctid = any (array(
    select n.ctid from dibs.named_claim n
    where n.claimed_at < p_now - interval '10 s'
      and (select true from dibs.claim c where c.executor = n.executor and c.serial = n.serial limit 1) is null
    limit p_limit for update skip locked));
  get diagnostics v_names = row_count;
  return v_names = p_limit;
end $$;

call dibs.pin_plans('prune_claim_notes');
