INSERT OR REPLACE INTO file_done (sweep, file, stamp, corpus_sum) VALUES (?1, ?2, ?3, ?4)
