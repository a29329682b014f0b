-- The modules that were found more than once, those with the most copies first.
--
-- :run is a run's id, by default the latest. :limit is the number of rows, by default 20.
WITH chosen AS (
    SELECT coalesce(:run, (SELECT run_id FROM runs ORDER BY ordinal DESC)) AS run_id
),
repeated AS (
    SELECT module, count(*) AS copies
    FROM sources
    WHERE run_id = (SELECT run_id FROM chosen)
    GROUP BY module
    HAVING copies > 1
    ORDER BY copies DESC, module
    LIMIT coalesce(:limit, 20)
)
SELECT substr(repeated.module, 1, 12) AS module, copies, count(DISTINCT game) AS games,
       count(DISTINCT path) AS files, min(path) AS path
FROM repeated
CROSS JOIN sources ON sources.run_id = (SELECT run_id FROM chosen) AND sources.module = repeated.module
GROUP BY repeated.module
ORDER BY copies DESC, repeated.module;
