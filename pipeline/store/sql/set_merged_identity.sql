UPDATE sweep
SET spvsweep_version = ?2, spvsweep_build = ?3, carved = ?4, corpus_sum = ?5
WHERE id = ?1
