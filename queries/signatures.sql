-- Failures by signature, which tells faults of one category apart, with the smallest example of each.
--
-- :run is a run's id, by default the latest.
WITH chosen AS (
    SELECT coalesce(:run, (SELECT run_id FROM runs ORDER BY ordinal DESC)) AS run_id
),
signatures AS (
    -- SQLite takes the bare columns from the row that has the min().
    SELECT status, category, signature, count(*) AS functions, count(DISTINCT skeleton) AS skeletons,
           min(printf('%10d %s %10d', coalesce(blocks, 9999999999), module, function)),
           module, function
    FROM results
    WHERE run_id = (SELECT run_id FROM chosen) AND status NOT IN ('ok', 'accepted')
    GROUP BY status, category, signature
)
SELECT functions, nullif(skeletons, 0) AS skeletons, status, substr(module, 1, 12) AS module,
       function, signature, category
FROM signatures
ORDER BY functions DESC, status, signature
LIMIT coalesce(:limit, -1);
