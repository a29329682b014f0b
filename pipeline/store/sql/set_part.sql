INSERT OR REPLACE INTO part (sweep, shard_index, shard_count, uid, started_at, finished_at)
VALUES (?1, ?2, ?3, ?4, ?5, ?6)
