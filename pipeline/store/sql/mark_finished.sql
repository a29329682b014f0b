UPDATE sweep SET corpus_sum = ?2, finished_at = ?3 WHERE id = ?1
