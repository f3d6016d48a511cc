-- A role that could already post and correct may now transfer too. Posting alone is not enough, since a
-- transfer can be backdated.
do $$
declare
  v_role name;
begin
  if not exists (select from dibs.revision where revision < 3) then
    return;
  end if;
  for v_role in
    select case a.grantee when 0 then 'public' else pg_get_userbyid(a.grantee) end
    from pg_proc p, aclexplode(p.proacl) a
    where p.oid in ('dibs.post_transaction'::regproc, 'dibs.correct_transaction'::regproc)
    group by a.grantee having count(distinct p.oid) = 2
  loop
    execute format('grant execute on function dibs.post_transfer to %I', v_role);
  end loop;
end $$;
