INSERT INTO sweep (uid, inputs, resume_key, spvsweep_version, spvsweep_build, carved,
                   shard_index, shard_count, started_at)
VALUES (coalesce(?1, lower(hex(randomblob(16)))), ?2, ?3, ?4, ?5, ?6, ?7, ?8, ?9)
RETURNING *
