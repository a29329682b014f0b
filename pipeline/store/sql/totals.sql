SELECT status, category, functions,
       block_splits, superfluous_branches, empty_splits, escaping_values
FROM totals
WHERE run_id = ?1
