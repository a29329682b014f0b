INSERT OR IGNORE INTO module_begun (sweep, module) VALUES (?1, ?2)
