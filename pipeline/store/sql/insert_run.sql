INSERT INTO run (sweep, label, structurizer, whole_modules) VALUES (?1, ?2, ?3, ?4)
