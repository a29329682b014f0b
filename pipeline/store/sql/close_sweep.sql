DELETE FROM file_done WHERE sweep = ?1;
DELETE FROM module_begun WHERE sweep = ?1;

INSERT INTO tally (run, kind, functions, {figures})
SELECT run, kind, count(*), {figure_sums}
FROM outcome
WHERE run IN (SELECT id FROM run WHERE sweep = ?1)
GROUP BY run, kind;

-- The trials that --cache offered and no function took up.
WITH external AS (SELECT id FROM run WHERE sweep = ?1 AND tool_digest IS NOT NULL)
DELETE FROM trial
WHERE (run, skeleton) IN (SELECT run, skeleton FROM trial WHERE run IN external
                          EXCEPT
                          SELECT run, skeleton FROM outcome WHERE run IN external);

UPDATE run
SET (skeletons, reused) = (SELECT count(*), total(trial.reused) FROM trial WHERE trial.run = run.id)
WHERE sweep = ?1 AND tool_digest IS NOT NULL;
