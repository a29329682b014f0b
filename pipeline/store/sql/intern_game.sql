INSERT OR IGNORE INTO game (name) VALUES (?1);
SELECT id FROM game WHERE name = ?1
