-- name: module
INSERT OR IGNORE INTO module (digest) VALUES (?1);
SELECT id FROM module WHERE digest = ?1;

-- name: skeleton
INSERT OR IGNORE INTO skeleton (digest) VALUES (?1);
SELECT id FROM skeleton WHERE digest = ?1;

-- name: folder
INSERT OR IGNORE INTO folder (prefix, absolute) VALUES (?1, ?2);
SELECT id FROM folder WHERE prefix = ?1 AND absolute = ?2;

-- name: file
INSERT OR IGNORE INTO file (folder, below, raw_below) VALUES (?1, ?2, ?3);
SELECT id FROM file WHERE folder = ?1 AND below = ?2 AND raw_below = ?3;

-- name: game
INSERT OR IGNORE INTO game (name) VALUES (?1);
SELECT id FROM game WHERE name = ?1;

-- name: detail
INSERT OR IGNORE INTO detail (text) VALUES (?1);
SELECT id FROM detail WHERE text = ?1;

-- name: kind
INSERT INTO kind (status, category)
SELECT ?1, ?2 WHERE NOT EXISTS (SELECT 1 FROM kind WHERE status = ?1 AND category IS ?2);
SELECT id FROM kind WHERE status = ?1 AND category IS ?2;
