INSERT OR IGNORE INTO function (module, id, name, blocks) VALUES (?1, ?2, ?3, ?4)
