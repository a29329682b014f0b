-- Inputs that gave no module, by reason, with an example of each.
--
-- :run is a run's id, by default the latest. The view `skipped` lists them all.
WITH chosen AS (
    SELECT coalesce(:run, (SELECT run_id FROM runs ORDER BY ordinal DESC)) AS run_id
),
reasons AS (
    -- SQLite takes the bare columns from the row that has the min().
    SELECT reason, count(*) AS inputs, min(path || ' ' || coalesce(member, '')), path, member, detail
    FROM skipped
    WHERE run_id = (SELECT run_id FROM chosen)
    GROUP BY reason
)
SELECT reason, inputs, path, member, detail
FROM reasons
ORDER BY inputs DESC, reason
LIMIT coalesce(:limit, -1);
