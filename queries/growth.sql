-- The functions whose figures rose most between two runs, with a row for each figure that rose.
--
-- :runs is a JSON array of the base's and the candidate's id. The candidate is by default the latest
-- run, and the base the one before it. :limit is the number of rows, by default 20.
WITH candidate AS (
    SELECT run_id, run, ordinal
    FROM runs
    WHERE run_id = coalesce(json_extract(:runs, '$[#-1]'), run_id)
    ORDER BY ordinal DESC
    LIMIT 1
),
-- An earlier run of the same label comes ahead of any other.
base AS (
    SELECT coalesce(json_extract(:runs, '$[#-2]'), (
        SELECT run_id FROM runs
        WHERE ordinal < (SELECT ordinal FROM candidate)
        ORDER BY run = (SELECT run FROM candidate) DESC, ordinal DESC
    )) AS run_id
),
pairs AS MATERIALIZED (
    SELECT new.module, new.function, new.function_name, new.blocks,
           json_object({figures: '@', json_array(old.@, new.@)}) AS figures
    FROM results new
    JOIN results old ON old.module = new.module AND old.function IS new.function
    WHERE new.run_id = (SELECT run_id FROM candidate) AND old.run_id = (SELECT run_id FROM base)
      AND TRUE IN ({figures: new.@ > old.@})
),
risen AS (
    SELECT (value ->> 1) - (value ->> 0) AS rise, key AS figure, value ->> 0 AS base,
           value ->> 1 AS candidate, module, function, function_name, blocks
    FROM pairs, json_each(figures)
    WHERE rise > 0
    ORDER BY rise DESC, module, function, figure
    LIMIT coalesce(:limit, 20)
)
SELECT rise, figure, base, candidate, substr(module, 1, 12) AS module, function, function_name, blocks,
       (SELECT min(path) FROM sources
        WHERE run_id = (SELECT run_id FROM candidate) AND module = risen.module) AS path,
       (SELECT run_id FROM base) AS base_run_id, (SELECT run_id FROM candidate) AS run_id
FROM risen
ORDER BY rise DESC, risen.module, function, figure;
