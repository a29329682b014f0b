SELECT status, category, functions, {figures} FROM totals WHERE run_id = ?1
