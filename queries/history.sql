-- A function's outcome in each run; by default, of those that differ between the latest two runs.
--
-- :module is the start of a digest, and :function a name or a result id. :runs is a JSON array of
-- run ids, by default all. :limit is the number of functions, by default 10.
WITH chosen AS (
    SELECT run_id, ordinal FROM runs WHERE :runs IS NULL OR run_id IN (SELECT value FROM json_each(:runs))
),
latest AS (
    SELECT (SELECT run_id FROM chosen ORDER BY ordinal DESC LIMIT 1 OFFSET 1) AS older,
           (SELECT run_id FROM chosen ORDER BY ordinal DESC) AS newer
),
-- With a digest, the function is sought in every run; with a name alone, in the latest.
named AS (
    SELECT module, function, function_name
    FROM results
    WHERE :module IS NOT NULL AND module >= lower(:module) AND module < lower(:module) || 'g'
      AND run_id IN (SELECT run_id FROM chosen)
    UNION ALL
    SELECT module, function, function_name
    FROM results
    WHERE :module IS NULL AND :function IS NOT NULL AND run_id = (SELECT newer FROM latest)
),
candidates AS (
    SELECT DISTINCT module, function, 0 AS priority
    FROM named
    WHERE :function IS NULL
       OR CAST(function AS TEXT) = ltrim(:function, '%')
       OR function_name = :function
       -- glslang appends the parameter types: `shade(vf3;f1;`.
       OR instr(function_name, :function || '(') = 1
    UNION ALL
    -- A new status or category comes ahead of new figures.
    SELECT module, function, count(*) = 2 AND min(outcome) = max(outcome)
    FROM (SELECT module, function, status || ' ' || coalesce(category, '') AS outcome,
                 json_array({figures}) AS figures
          FROM results
          WHERE :module IS NULL AND :function IS NULL
            AND run_id IN (SELECT older FROM latest UNION SELECT newer FROM latest))
    GROUP BY module, function
    HAVING count(*) = 1 OR min(outcome) != max(outcome) OR min(figures) != max(figures)
),
followed AS (
    SELECT module, function, priority
    FROM candidates
    ORDER BY priority, module, function
    LIMIT coalesce(:limit, 10)
)
SELECT substr(followed.module, 1, 12) AS module, followed.function, function_name, results.run_id, run,
       status, category, {figures}
FROM followed
CROSS JOIN chosen
CROSS JOIN results ON results.run_id = chosen.run_id
                  AND results.module = followed.module AND results.function IS followed.function
ORDER BY priority, followed.module, followed.function, chosen.ordinal;
