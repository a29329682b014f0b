SELECT reason, count(*) FROM skip WHERE sweep = ?1 GROUP BY reason
