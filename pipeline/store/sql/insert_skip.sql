INSERT INTO skip (sweep, file, member, reason, detail) VALUES (?1, ?2, ?3, ?4, ?5)
