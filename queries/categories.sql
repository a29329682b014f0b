-- Failure categories, with counts and the smallest example of each.
--
-- :run is a run's id, by default the latest.
WITH chosen AS (
    SELECT coalesce(:run, (SELECT run_id FROM runs ORDER BY ordinal DESC)) AS run_id
),
categories AS (
    -- SQLite takes the bare columns from the row that has the min().
    SELECT status, category, count(*) AS functions, count(DISTINCT module) AS modules,
           min(printf('%10d %s %10d', coalesce(blocks, 9999999999), module, function)),
           module, function, function_name, blocks
    FROM results
    WHERE run_id = (SELECT run_id FROM chosen) AND status NOT IN ('ok', 'accepted')
    GROUP BY status, category
)
SELECT category, status, functions, modules,
       substr(module, 1, 12) AS module, function, function_name, blocks,
       (SELECT min(path) FROM sources
        WHERE run_id = (SELECT run_id FROM chosen) AND module = categories.module) AS path
FROM categories
ORDER BY functions DESC, category, status
LIMIT coalesce(:limit, -1);
