DELETE FROM file_done WHERE sweep = ?1 AND file = ?2
