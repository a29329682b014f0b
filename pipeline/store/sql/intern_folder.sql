INSERT OR IGNORE INTO folder (prefix, absolute) VALUES (?1, ?2);
SELECT id FROM folder WHERE prefix = ?1 AND absolute = ?2
