-- Each game's pass rate and figures from run to run.
--
-- :runs is a JSON array of run ids, by default the finished runs that have the label of the latest
-- run, or all finished runs if it is the only one. :limit is the number of runs, by default 10.
-- `change` is in points of `percent`, since the game's previous row. Rates are rounded down.
WITH finished AS (
    SELECT run_id, run, started_at, ordinal FROM runs WHERE finished_at IS NOT NULL AND shard IS NULL
),
namesakes AS (
    SELECT run_id FROM finished WHERE run = (SELECT run FROM finished ORDER BY ordinal DESC)
),
chosen AS MATERIALIZED (
    SELECT run_id, run, started_at, ordinal
    FROM runs
    WHERE run_id IN (SELECT value FROM json_each(:runs))
       OR :runs IS NULL AND run_id IN (SELECT run_id FROM finished)
          AND (run_id IN namesakes OR (SELECT count(*) FROM namesakes) = 1)
    ORDER BY ordinal DESC
    LIMIT coalesce(:limit, iif(:runs IS NULL, 10, -1))
),
-- One sort brings each module's outcomes and games together. A join would search for each digest.
modules AS (
    SELECT run_id, count(passes) AS functions, sum(passes) AS passed, sum(is_ok) AS ok,
           {figures: sum(@) AS @},
           json_group_array(DISTINCT game) FILTER (WHERE game IS NOT NULL) AS games
    FROM (SELECT run_id, module, status IN ('ok', 'accepted') AS passes, status = 'ok' AS is_ok,
                 {figures}, NULL AS game
          FROM results WHERE run_id IN (SELECT run_id FROM chosen)
          UNION ALL
          SELECT run_id, module, NULL, NULL, {figures: NULL}, game
          FROM sources WHERE run_id IN (SELECT run_id FROM chosen))
    GROUP BY run_id, module
    HAVING functions > 0
),
games AS (
    SELECT run_id, game.value AS game, sum(functions) AS functions, sum(passed) AS passed, sum(ok) AS ok,
           sum(passed) * 10000 / sum(functions) AS hundredths,
           {figures: sum(@) AS @}
    FROM modules, json_each(games) game
    GROUP BY run_id, game.value
)
SELECT game, run_id, run, started_at, functions, passed, hundredths / 100.0 AS percent,
       (hundredths - lag(hundredths) OVER (PARTITION BY game ORDER BY ordinal)) / 100.0 AS change,
       {figures}, ok, passed - ok AS accepted
FROM games
JOIN chosen USING (run_id)
ORDER BY game, ordinal;
