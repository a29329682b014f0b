-- Pass rate of each game, the lowest first.
--
-- :run is a run's id, by default the latest. A module counts once in each game that holds it.
-- Rates are rounded down, so 100 means that nothing failed. `passed` is `ok` plus `accepted`.
WITH chosen AS (
    SELECT coalesce(:run, (SELECT run_id FROM runs ORDER BY ordinal DESC)) AS run_id
),
-- One sort brings each module's outcomes and games together. A join would search for each digest.
modules AS (
    SELECT count(passes) AS functions, sum(passes) AS passed, sum(is_ok) AS ok,
           json_group_array(DISTINCT game) FILTER (WHERE game IS NOT NULL) AS games
    FROM (SELECT module, status IN ('ok', 'accepted') AS passes, status = 'ok' AS is_ok, NULL AS game
          FROM results WHERE run_id = (SELECT run_id FROM chosen)
          UNION ALL
          SELECT module, NULL, NULL, game FROM sources WHERE run_id = (SELECT run_id FROM chosen))
    GROUP BY module
    HAVING functions > 0
),
shared AS (
    SELECT games, count(*) AS modules, sum(passed = functions) AS modules_passed,
           sum(functions) AS functions, sum(passed) AS passed, sum(ok) AS ok
    FROM modules
    GROUP BY games
)
SELECT game.value AS game, sum(modules) AS modules, sum(modules_passed) AS modules_passed,
       sum(functions) AS functions, sum(passed) AS passed,
       sum(passed) * 10000 / sum(functions) / 100.0 AS percent,
       sum(ok) AS ok, sum(passed - ok) AS accepted
FROM shared, json_each(games) game
GROUP BY game.value
ORDER BY percent, functions DESC, game
LIMIT coalesce(:limit, -1);
