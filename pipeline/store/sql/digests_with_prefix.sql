SELECT digest FROM module WHERE digest >= ?1 AND digest < ?1 || 'g' ORDER BY digest LIMIT ?2
