-- name: parts
SELECT shard_index, shard_count, uid, finished_at IS NOT NULL FROM part WHERE sweep = ?1;

-- name: set_part
INSERT OR REPLACE INTO part (sweep, shard_index, shard_count, uid, started_at, finished_at)
VALUES (?1, ?2, ?3, ?4, ?5, ?6);

-- name: set_identity
UPDATE sweep
SET spvsweep_version = ?2, spvsweep_build = ?3, carved = ?4, corpus_sum = ?5
WHERE id = ?1;

-- name: finish
UPDATE sweep
SET (started_at, finished_at) = (SELECT min(started_at), max(finished_at) FROM part WHERE sweep = ?1)
WHERE id = ?1;
WITH shards AS (SELECT uid FROM part WHERE sweep = ?1 ORDER BY shard_index)
UPDATE run SET uid = label || ' ' || (SELECT group_concat(uid) FROM shards) WHERE sweep = ?1;

-- name: set_run_uid
UPDATE run SET uid = ?2 WHERE id = ?1;

-- name: advance
UPDATE sweep SET moment = max(moment, ?2) WHERE id = ?1;
