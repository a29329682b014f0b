INSERT OR IGNORE INTO module (digest) VALUES (?1);
SELECT id FROM module WHERE digest = ?1
