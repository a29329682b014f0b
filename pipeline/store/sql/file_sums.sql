SELECT file, corpus_sum FROM file_done WHERE sweep = ?1
