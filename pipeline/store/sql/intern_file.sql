INSERT OR IGNORE INTO file (folder, below, raw_below) VALUES (?1, ?2, ?3);
SELECT id FROM file WHERE folder = ?1 AND below = ?2 AND raw_below = ?3
