SELECT game.name AS game, folder.prefix || file.below AS path, nullif(copy.member, '') AS member,
       folder.prefix, folder.absolute, file.below, file.raw_below, sweep.carved
FROM module
CROSS JOIN sweep
CROSS JOIN copy ON copy.sweep = sweep.id AND copy.module = module.id
JOIN game ON game.id = copy.game
JOIN file ON file.id = copy.file
JOIN folder ON folder.id = file.folder
WHERE module.digest = ?1 AND (?2 IS NULL OR sweep.id = (SELECT sweep FROM run WHERE id = ?2))
GROUP BY copy.file, copy.member, copy.game, sweep.carved
ORDER BY max(sweep.id) DESC, path, member
