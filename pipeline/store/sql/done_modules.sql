SELECT digest
FROM module
WHERE id IN (SELECT module FROM outcome WHERE run IN (SELECT id FROM run WHERE sweep = ?1))
  AND id NOT IN (SELECT module FROM module_begun WHERE sweep = ?1)
