-- Which category, if fixed, would make the most whole modules and games pass.
--
-- :run is a run's id, by default the latest. A module or game is freed when the category is its
-- only one. A function records only its first failure, so a fix may uncover another.
WITH chosen AS (
    SELECT coalesce(:run, (SELECT max(run_id) FROM runs)) AS run_id
),
failures AS MATERIALIZED (
    SELECT module, category, count(*) AS functions
    FROM results
    WHERE run_id = (SELECT run_id FROM chosen) AND status NOT IN ('ok', 'accepted')
    GROUP BY module, category
),
freed_modules AS (
    SELECT category, count(*) AS modules
    FROM (SELECT min(category) AS category FROM failures GROUP BY module HAVING count(*) = 1)
    GROUP BY category
),
game_failures AS MATERIALIZED (
    SELECT DISTINCT game, category
    FROM failures
    CROSS JOIN sources ON sources.run_id = (SELECT run_id FROM chosen) AND sources.module = failures.module
),
freed_games AS (
    SELECT category, count(*) AS games
    FROM (SELECT min(category) AS category FROM game_failures GROUP BY game HAVING count(*) = 1)
    GROUP BY category
),
affected_games AS (
    SELECT category, count(*) AS games FROM game_failures GROUP BY category
),
affected AS (
    SELECT category, sum(functions) AS functions, count(*) AS modules FROM failures GROUP BY category
)
SELECT category,
       coalesce(freed_modules.modules, 0) AS modules_freed,
       coalesce(freed_games.games, 0) AS games_freed,
       affected.functions, affected.modules, coalesce(affected_games.games, 0) AS games
FROM affected
LEFT JOIN freed_modules USING (category)
LEFT JOIN freed_games USING (category)
LEFT JOIN affected_games USING (category)
ORDER BY modules_freed DESC, games_freed DESC, functions DESC, category
LIMIT coalesce(:limit, -1);
