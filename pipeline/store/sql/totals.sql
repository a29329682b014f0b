-- name: outcomes
SELECT status, category, functions, {figures} FROM totals WHERE run_id = ?1;

-- name: skips
SELECT reason, count(*) FROM skip WHERE sweep = ?1 GROUP BY reason;

-- name: skips_saying
SELECT count(*) FROM skip JOIN detail ON detail.id = skip.detail
WHERE sweep = ?1 AND instr(detail.text, ?2);

-- name: copies
SELECT count(*), count(DISTINCT module) FROM copy WHERE sweep = ?1;

-- name: low_coverage
SELECT count(*)
FROM outcome
WHERE run = ?1 AND coverage < ?2 AND kind IN (SELECT id FROM kind WHERE status = 'ok');

-- name: tested_a_branch
SELECT EXISTS (
    SELECT 1
    FROM outcome
    JOIN function ON function.module = outcome.module AND function.id = outcome.function
    WHERE run = ?1 AND function.blocks > 1
      AND kind IN (SELECT id FROM kind WHERE status NOT IN ('invalid', 'unsupported'))
);
