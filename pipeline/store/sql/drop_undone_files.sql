DELETE FROM copy WHERE sweep = ?1 AND +file NOT IN (SELECT file FROM file_done WHERE sweep = ?1);
DELETE FROM skip WHERE sweep = ?1 AND +file NOT IN (SELECT file FROM file_done WHERE sweep = ?1);
