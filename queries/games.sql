-- Pass rate of each game, the lowest first.
--
-- :run is a run's id, by default the latest. A module counts once in each game that holds it.
-- Rates are rounded down, so 100 means that nothing failed.
WITH chosen AS (
    SELECT coalesce(:run, (SELECT run_id FROM runs ORDER BY ordinal DESC)) AS run_id
),
-- One sort brings each module's outcomes and games together. A join would search for each digest.
modules AS (
    SELECT count(passes) AS functions, sum(passes) AS passed,
           json_group_array(DISTINCT game) FILTER (WHERE game IS NOT NULL) AS games
    FROM (SELECT module, status IN ('ok', 'accepted') AS passes, NULL AS game
          FROM results WHERE run_id = (SELECT run_id FROM chosen)
          UNION ALL
          SELECT module, NULL, game FROM sources WHERE run_id = (SELECT run_id FROM chosen))
    GROUP BY module
    HAVING functions > 0
),
shared AS (
    SELECT games, count(*) AS modules, sum(passed = functions) AS modules_passed,
           sum(functions) AS functions, sum(passed) AS passed
    FROM modules
    GROUP BY games
)
SELECT game.value AS game, sum(modules) AS modules, sum(modules_passed) AS modules_passed,
       sum(functions) AS functions, sum(passed) AS passed,
       sum(passed) * 10000 / sum(functions) / 100.0 AS percent
FROM shared, json_each(games) game
GROUP BY game.value
ORDER BY percent, functions DESC, game
LIMIT coalesce(:limit, -1);
