INSERT INTO kind (status, category)
SELECT ?1, ?2 WHERE NOT EXISTS (SELECT 1 FROM kind WHERE status = ?1 AND category IS ?2);
SELECT id FROM kind WHERE status = ?1 AND category IS ?2
