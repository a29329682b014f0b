-- The outcomes of modules whose files changed or went while the sweep was interrupted.
DELETE FROM outcome
WHERE run IN (SELECT id FROM run WHERE sweep = ?1)
  AND NOT EXISTS (SELECT 1 FROM copy WHERE sweep = ?1 AND copy.module = outcome.module);
