SELECT shard_index, shard_count, uid, finished_at IS NOT NULL FROM part WHERE sweep = ?1
