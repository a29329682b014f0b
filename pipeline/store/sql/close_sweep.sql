DELETE FROM file_done WHERE sweep = ?1;
DELETE FROM module_begun WHERE sweep = ?1;
INSERT INTO tally
SELECT run, kind, count(*),
       sum(block_splits), sum(superfluous_branches), sum(empty_splits), sum(escaping_values)
FROM outcome
WHERE run IN (SELECT id FROM run WHERE sweep = ?1)
GROUP BY run, kind;
