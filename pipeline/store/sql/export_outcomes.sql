SELECT module.digest, nullif(outcome.function, ?3), function.name, function.blocks,
       kind.status, kind.category, detail.text,
       block_splits, superfluous_branches, empty_splits, escaping_values
FROM outcome
CROSS JOIN module ON module.id = outcome.module
CROSS JOIN function ON function.module = outcome.module AND function.id = outcome.function
CROSS JOIN kind ON kind.id = outcome.kind
LEFT JOIN detail ON detail.id = outcome.detail
WHERE outcome.run = (SELECT id FROM run WHERE sweep = ?1 AND label = ?2)
