-- Logical replication must name each deleted row, and this table has no key. It changes only the catalog, and adds
-- to the log only where wal_level is logical.
alter table dibs.lane_change replica identity full;
