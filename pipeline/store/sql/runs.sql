-- name: all
SELECT run.id, run.sweep, label, structurizer, tool_version, spvsweep_version, started_at,
       finished_at, inputs, shard_index, shard_count, carved, whole_modules, unstructured,
       tool_build, trips, skeletons, reused, check_version, run.uid, left_out,
       tool_digest || json_array(tool_version, tool_libraries, tool_limits, trips, check_version) AS tool
FROM run
JOIN sweep ON sweep.id = run.sweep
ORDER BY moment, run.id;

-- name: set_label
UPDATE run SET label = ?2 WHERE id = ?1;

-- name: remove
DELETE FROM outcome WHERE run = ?1;
DELETE FROM trial WHERE run = ?1;
DELETE FROM awaited WHERE run = ?1;
DELETE FROM bug WHERE run = ?1;
DELETE FROM blame WHERE run = ?1;
DELETE FROM known_bug WHERE run = ?1;
DELETE FROM tally WHERE run = ?1;
DELETE FROM run WHERE id = ?1;

-- name: remove_unused
-- Whatever no run refers to any more. A live sweep's rows all hang from its runs.
DELETE FROM copy WHERE sweep IN (SELECT id FROM sweep EXCEPT SELECT sweep FROM run);
DELETE FROM skip WHERE sweep IN (SELECT id FROM sweep EXCEPT SELECT sweep FROM run);
DELETE FROM file_done WHERE sweep IN (SELECT id FROM sweep EXCEPT SELECT sweep FROM run);
DELETE FROM module_begun WHERE sweep IN (SELECT id FROM sweep EXCEPT SELECT sweep FROM run);
DELETE FROM part WHERE sweep IN (SELECT id FROM sweep EXCEPT SELECT sweep FROM run);
DELETE FROM sweep WHERE id NOT IN (SELECT sweep FROM run);

-- A finished sweep has a copy of each module that it has outcomes for. An unfinished one may not.
DELETE FROM module
WHERE NOT EXISTS (SELECT 1 FROM copy WHERE sweep IN (SELECT id FROM sweep) AND module = module.id)
  AND NOT EXISTS (SELECT 1 FROM outcome WHERE run IN (SELECT id FROM run) AND module = module.id)
  AND id NOT IN (SELECT module FROM awaited);
DELETE FROM function WHERE NOT EXISTS (SELECT 1 FROM module WHERE module.id = function.module);

DELETE FROM skeleton WHERE id NOT IN (
    SELECT skeleton FROM outcome WHERE skeleton IS NOT NULL
    UNION ALL SELECT skeleton FROM trial
    UNION ALL SELECT skeleton FROM awaited
);

WITH texts AS (
    SELECT detail, signature, note FROM outcome WHERE coalesce(detail, note) IS NOT NULL
    UNION
    SELECT detail, signature, note FROM trial
)
DELETE FROM detail WHERE id IN (
    SELECT id FROM detail
    EXCEPT SELECT detail FROM texts
    EXCEPT SELECT signature FROM texts
    EXCEPT SELECT note FROM texts
    EXCEPT SELECT motifs FROM skeleton
    EXCEPT SELECT detail FROM skip
);
DELETE FROM file WHERE id NOT IN (
    SELECT file FROM copy UNION ALL SELECT file FROM skip UNION ALL SELECT file FROM file_done
);
DELETE FROM folder WHERE id NOT IN (SELECT folder FROM file);
DELETE FROM game WHERE id NOT IN (SELECT game FROM copy);
