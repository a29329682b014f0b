UPDATE sweep
SET (started_at, finished_at) = (SELECT min(started_at), max(finished_at) FROM part WHERE sweep = ?1)
WHERE id = ?1;
