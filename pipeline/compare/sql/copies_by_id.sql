-- The modules that run ?1 has outcomes for, with a row for each of their copies in sweep ?2.
SELECT module.id, module.digest, folder.prefix, file.below, nullif(copy.member, ''), game.name
FROM module
LEFT JOIN copy ON copy.sweep = ?2 AND copy.module = module.id
LEFT JOIN file ON file.id = copy.file
LEFT JOIN folder ON folder.id = file.folder
LEFT JOIN game ON game.id = copy.game
WHERE (SELECT 1 FROM outcome WHERE outcome.run = ?1 AND outcome.module = module.id)
ORDER BY module.id;
