-- Block splits, added blocks and superfluous branches of each run, as totals and rates.
--
-- :runs is a JSON array of run ids, by default those of the latest sweep and at least the latest two.
-- A figure is NULL where it was not measured. The percentage is of the added blocks of a tool's
-- output, and of the splits of a tree.
WITH latest AS (
    SELECT run_id, started_at, ordinal FROM runs ORDER BY ordinal DESC LIMIT 2
),
chosen AS (
    SELECT run_id, run, ordinal
    FROM runs
    WHERE run_id IN (SELECT value FROM json_each(:runs))
       OR :runs IS NULL AND (run_id IN (SELECT run_id FROM latest)
                             OR started_at = (SELECT started_at FROM latest ORDER BY ordinal DESC))
),
sums AS (
    SELECT run_id, sum(functions) AS functions, {figures: sum(@) AS @},
           sum(functions) FILTER (WHERE block_splits IS NOT NULL) AS measured
    FROM totals
    WHERE run_id IN (SELECT run_id FROM chosen)
    GROUP BY run_id
)
SELECT run_id, run, coalesce(functions, 0) AS functions,
       block_splits, round(1.0 * block_splits / measured, 2) AS splits_per_function,
       superfluous_branches,
       round(100.0 * superfluous_branches / coalesce(added_blocks, block_splits), 2)
           AS percent_superfluous,
       empty_splits, escaping_values, added_blocks
FROM chosen
LEFT JOIN sums USING (run_id)
ORDER BY ordinal;
