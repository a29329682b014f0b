SELECT count(*), count(DISTINCT module) FROM copy WHERE sweep = ?1
