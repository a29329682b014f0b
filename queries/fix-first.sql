-- Which bug or category, if fixed, would make the most modules and games pass in full.
--
-- :run is a run's id, by default the latest. Once it is triaged, failures count under their bugs.
-- A module or game is freed when the cause is its only one. A function records only its first
-- failure, so a fix may uncover another: `would_pass` leaves out the functions where it should.
-- `basis` says what the forecast is about. Where that is skeletons, the tool may still refuse the real
-- modules: `confirmed` counts those, of the `tried`, that fail in the same way.
WITH chosen AS (
    SELECT coalesce(:run, (SELECT run_id FROM runs ORDER BY ordinal DESC)) AS run_id
),
failures AS MATERIALIZED (
    SELECT module, coalesce(bug, category) AS cause, category, bug, count(*) AS functions
    FROM results
    WHERE run_id = (SELECT run_id FROM chosen) AND status NOT IN ('ok', 'accepted')
    GROUP BY module, cause
),
freed_modules AS (
    SELECT cause, count(*) AS modules
    FROM (SELECT min(cause) AS cause FROM failures GROUP BY module HAVING count(*) = 1)
    GROUP BY cause
),
game_failures AS MATERIALIZED (
    SELECT DISTINCT game, cause
    FROM failures
    CROSS JOIN sources ON sources.run_id = (SELECT run_id FROM chosen) AND sources.module = failures.module
),
freed_games AS (
    SELECT cause, count(*) AS games
    FROM (SELECT min(cause) AS cause FROM game_failures GROUP BY game HAVING count(*) = 1)
    GROUP BY cause
),
affected_games AS (
    SELECT cause, count(*) AS games FROM game_failures GROUP BY cause
),
affected AS (
    SELECT cause, category, bug, sum(functions) AS functions, count(*) AS modules
    FROM failures
    GROUP BY cause
)
SELECT category,
       coalesce(freed_modules.modules, 0) AS modules_freed,
       coalesce(freed_games.games, 0) AS games_freed,
       affected.functions, affected.modules, coalesce(affected_games.games, 0) AS games, bug,
       title, would_pass, tried, confirmed,
       (SELECT CASE WHEN whole_modules THEN 'modules'
                    WHEN check_version IS NULL THEN 'functions'
                    ELSE 'skeletons' END
        FROM runs WHERE run_id = (SELECT run_id FROM chosen)) AS basis
FROM affected
LEFT JOIN (SELECT bug, title, would_pass, tried, confirmed
           FROM bugs WHERE run_id = (SELECT run_id FROM chosen)) USING (bug)
LEFT JOIN freed_modules USING (cause)
LEFT JOIN freed_games USING (cause)
LEFT JOIN affected_games USING (cause)
ORDER BY modules_freed DESC, games_freed DESC, functions DESC, category, bug
LIMIT coalesce(:limit, -1);
