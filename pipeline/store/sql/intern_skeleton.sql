INSERT OR IGNORE INTO skeleton (digest) VALUES (?1);
SELECT id FROM skeleton WHERE digest = ?1
