SELECT status, category, functions,
       block_splits, superfluous_branches, empty_splits, escaping_values
FROM tally
JOIN kind ON kind.id = tally.kind
WHERE run = ?1
