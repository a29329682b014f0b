INSERT OR IGNORE INTO function (module, id, name, blocks) VALUES (?, ?, ?, ?)
