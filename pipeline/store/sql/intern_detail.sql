INSERT OR IGNORE INTO detail (text) VALUES (?1);
SELECT id FROM detail WHERE text = ?1
