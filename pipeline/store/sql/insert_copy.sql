INSERT OR IGNORE INTO copy (sweep, module, file, member, game) VALUES (?, ?, ?, ?, ?)
