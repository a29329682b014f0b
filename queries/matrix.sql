-- Functions in each category, with a column for each run.
--
-- :runs is a JSON array of run ids, by default those of the latest sweep and at least the latest two.
-- SQL cannot make columns from data, so the sqlite3 shell shows a row for each cell of the matrix.
-- pivot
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
cells AS MATERIALIZED (
    SELECT run_id, status, category, functions FROM totals WHERE run_id IN (SELECT run_id FROM chosen)
),
kinds AS (
    SELECT status, category, sum(functions) AS overall FROM cells GROUP BY status, category
)
SELECT kinds.status, kinds.category,
       iif((SELECT count(*) FROM chosen other WHERE other.run = chosen.run) = 1,
           chosen.run, chosen.run || ' #' || chosen.run_id) AS run,
       coalesce(cells.functions, 0) AS functions
FROM kinds
CROSS JOIN chosen
LEFT JOIN cells ON cells.run_id = chosen.run_id
               AND cells.status = kinds.status AND cells.category IS kinds.category
ORDER BY kinds.category IS NOT NULL, overall DESC, kinds.category, kinds.status, chosen.ordinal;
