-- The games, files and functions of each bug that `triage` found.
--
-- :run is a run's id, by default the latest. A module with several copies has a row for each.
WITH chosen AS (
    SELECT coalesce(:run, (SELECT run_id FROM runs ORDER BY ordinal DESC)) AS run_id
),
blamed AS MATERIALIZED (
    SELECT bug, module, function, function_name, blocks
    FROM results
    WHERE run_id = (SELECT run_id FROM chosen) AND bug IS NOT NULL
)
SELECT blamed.bug, known, game, path, member, blamed.module, function, function_name,
       blamed.blocks, title
FROM blamed
CROSS JOIN sources ON sources.run_id = (SELECT run_id FROM chosen) AND sources.module = blamed.module
CROSS JOIN bugs ON bugs.run_id = (SELECT run_id FROM chosen) AND bugs.bug = blamed.bug
ORDER BY blamed.bug, game, path, member, function
LIMIT coalesce(:limit, -1);
