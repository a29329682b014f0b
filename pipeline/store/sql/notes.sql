-- name: of_function
SELECT note FROM results WHERE run_id = ?1 AND module = ?2 AND function IS ?3;
