-- The functions with the most superfluous branches.
--
-- :run is a run's id, by default the latest. :limit is the number of rows, by default 20.
WITH chosen AS (
    SELECT coalesce(:run, (SELECT run_id FROM runs ORDER BY ordinal DESC)) AS run_id
),
worst AS (
    SELECT superfluous_branches, empty_splits, block_splits, blocks, module, function, function_name,
           added_blocks
    FROM results
    WHERE run_id = (SELECT run_id FROM chosen) AND superfluous_branches > 0
    ORDER BY superfluous_branches DESC, module, function
    LIMIT coalesce(:limit, 20)
)
SELECT superfluous_branches, empty_splits, block_splits, blocks,
       substr(module, 1, 12) AS module, function, function_name,
       (SELECT min(path) FROM sources
        WHERE run_id = (SELECT run_id FROM chosen) AND module = worst.module) AS path,
       added_blocks
FROM worst
ORDER BY superfluous_branches DESC, worst.module, function;
