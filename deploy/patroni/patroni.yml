# /etc/patroni/config.yml, the same on every database machine. patroni.env has what differs.
scope: dibs

bootstrap:
  # Read once, when the cluster is made. Later, change these with `patronictl edit-config`.
  dcs:
    # A dead primary is replaced after ttl seconds. Keep loop_wait + 2 * retry_timeout within it.
    ttl: 20
    loop_wait: 2
    retry_timeout: 9
    # Each commit waits for a standby, and only that standby can be promoted.
    synchronous_mode: true
    # With no standby left, the primary goes on alone and Dibs' guard warns. With three database
    # machines set this to true: writes then stop rather than go unreplicated.
    synchronous_mode_strict: false
    postgresql:
      # Lets an old primary come back as a standby without a new copy of the data.
      use_pg_rewind: true
      parameters:
        synchronous_commit: "on"
        # Leave room for DIBS_POOL_SIZE + 2 for each instance.
        max_connections: 200
        # A standby that stays away must not fill the primary's disk.
        max_slot_wal_keep_size: 10GB
      pg_hba:
        - local all postgres peer
        - host all all samenet scram-sha-256
        - host replication replicator samenet scram-sha-256
  initdb:
    - encoding: UTF8
    - data-checksums

postgresql:
  authentication:
    superuser:
      username: postgres
    replication:
      username: replicator
  # A new standby would otherwise wait minutes for a checkpoint, while the primary is alone.
  basebackup:
    checkpoint: fast

# Resets a machine whose Patroni hangs while it is the primary, if /dev/watchdog is open to it.
watchdog:
  mode: automatic
