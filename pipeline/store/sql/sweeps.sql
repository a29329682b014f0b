-- name: all
SELECT * FROM sweep ORDER BY moment, id;

-- name: run_plans
SELECT * FROM run ORDER BY id;

-- name: insert
INSERT INTO sweep (uid, inputs, resume_key, spvsweep_version, spvsweep_build, carved,
                   shard_index, shard_count, started_at, moment)
VALUES (coalesce(?1, lower(hex(randomblob(16)))), ?2, ?3, ?4, ?5, ?6, ?7, ?8, ?9, ?10)
RETURNING *;

-- name: insert_run
INSERT INTO run (sweep, label, structurizer, whole_modules, unstructured, uid)
SELECT id, ?2, ?3, ?4, ?5, ?2 || ' ' || uid FROM sweep WHERE id = ?1;

-- name: set_run
UPDATE run
SET structurizer = ?2, whole_modules = ?3, tool_version = ?4, tool_digest = ?5, tool_limits = ?6,
    tool_libraries = ?7, trips = ?8, check_version = ?9, left_out = ?10, unstructured = ?11,
    tool_build = ?12
WHERE id = ?1;

-- name: close
DELETE FROM file_done WHERE sweep = ?1;
DELETE FROM module_begun WHERE sweep = ?1;

INSERT INTO tally (run, kind, functions, {figures})
SELECT run, kind, count(*), {figures: sum(@)}
FROM outcome
WHERE run IN (SELECT id FROM run WHERE sweep = ?1)
GROUP BY run, kind;

-- The trials that --cache offered and no function took up.
WITH external AS (SELECT id FROM run WHERE sweep = ?1 AND tool_digest IS NOT NULL)
DELETE FROM trial
WHERE (run, skeleton) IN (SELECT run, skeleton FROM trial WHERE run IN external
                          EXCEPT
                          SELECT run, skeleton FROM outcome WHERE run IN external);

UPDATE run
SET (skeletons, reused) = (SELECT count(*), total(trial.reused) FROM trial WHERE trial.run = run.id)
WHERE sweep = ?1 AND tool_digest IS NOT NULL;

-- name: mark_finished
UPDATE sweep SET corpus_sum = ?2, finished_at = ?3 WHERE id = ?1;
