DELETE FROM module_begun WHERE sweep = ?1 AND module = ?2
