INSERT OR IGNORE INTO copy (sweep, module, file, member, game) VALUES (?1, ?2, ?3, ?4, ?5)
