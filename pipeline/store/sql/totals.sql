-- name: outcomes
SELECT status, category, functions, {figures} FROM totals WHERE run_id = ?1;

-- name: skips
SELECT reason, count(*) FROM skip WHERE sweep = ?1 GROUP BY reason;

-- name: copies
SELECT count(*), count(DISTINCT module) FROM copy WHERE sweep = ?1;

-- name: low_coverage
SELECT count(*)
FROM outcome
WHERE run = ?1 AND coverage < ?2 AND kind IN (SELECT id FROM kind WHERE status = 'ok');
