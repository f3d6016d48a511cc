-- Instances may connect as a role that was granted the tables of revision 1. From this commit on, the
-- functions that they call use the newer ones too. A role that could not claim gains nothing, and so
-- neither does pg_write_all_data, which cannot read.
do $$
declare
  v_role name;
begin
  if (select revision from dibs.revision) = 1 then
    for v_role in select dibs.roles_with('{job select, ready delete, claim insert, claim delete, ended insert}') loop
      execute format('grant usage on dibs.claim_serial, dibs.lane_turn to %I', v_role);
      execute format(
        'grant select, insert, update, delete on dibs.checkpoint, dibs.executor_mark, dibs.prune_mark, dibs.repeated_claim,
           dibs.workflow_keyed_name, dibs.workflow_remains, dibs.workflow_signal to %I', v_role);
    end loop;
  end if;
end $$;
