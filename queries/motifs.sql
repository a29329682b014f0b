-- How many functions have each motif, and pass with it; those that the dump never has come first.
--
-- :run is a run's id, by default the latest. A built-in run has motifs once it is triaged.
WITH chosen AS (
    SELECT coalesce(:run, (SELECT run_id FROM runs ORDER BY ordinal DESC)) AS run_id
),
skeletons AS MATERIALIZED (
    SELECT skeleton, count(*) AS functions, sum(status IN ('ok', 'accepted')) AS passed
    FROM results
    WHERE run_id = (SELECT run_id FROM chosen) AND skeleton IS NOT NULL
    GROUP BY skeleton
),
found AS (
    SELECT motif, count(*) AS skeletons, sum(functions) AS functions, sum(passed) AS passed
    FROM skeletons
    CROSS JOIN motifs USING (skeleton)
    GROUP BY motif
),
known (motif) AS (
    VALUES {motifs}
)
SELECT motif, coalesce(skeletons, 0) AS skeletons, coalesce(functions, 0) AS functions, passed
FROM known
LEFT JOIN found USING (motif)
WHERE EXISTS (SELECT 1 FROM skeletons)
ORDER BY functions, motif
LIMIT coalesce(:limit, -1);
