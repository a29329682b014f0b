SELECT status, category, count(*),
       sum(block_splits), sum(superfluous_branches), sum(empty_splits), sum(escaping_values)
FROM outcome
CROSS JOIN kind ON kind.id = outcome.kind
WHERE run = ?1
GROUP BY outcome.kind
