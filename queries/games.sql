-- Pass rate of each game, the lowest first.
--
-- :run is a run's id, by default the latest. A module counts once in each game that holds it.
-- Rates are rounded down, so 100 means that nothing failed.
WITH chosen AS (
    SELECT coalesce(:run, (SELECT max(run_id) FROM runs)) AS run_id
),
held AS (
    SELECT DISTINCT module, game FROM sources WHERE run_id = (SELECT run_id FROM chosen)
),
modules AS (
    SELECT game, count(*) AS functions, sum(status IN ('ok', 'accepted')) AS passed
    FROM held
    CROSS JOIN results ON results.run_id = (SELECT run_id FROM chosen) AND results.module = held.module
    GROUP BY held.module, game
)
SELECT game, count(*) AS modules, sum(passed = functions) AS modules_passed,
       sum(functions) AS functions, sum(passed) AS passed,
       sum(passed) * 10000 / sum(functions) / 100.0 AS percent
FROM modules
GROUP BY game
ORDER BY percent, functions DESC, game
LIMIT coalesce(:limit, -1);
