-- The copies in run ?1, whose sweep is ?2, by their path below the swept folder.
SELECT module.id, module.digest, folder.prefix, file.below, nullif(copy.member, ''), game.name
FROM copy
CROSS JOIN module ON module.id = copy.module
CROSS JOIN file ON file.id = copy.file
CROSS JOIN folder ON folder.id = file.folder
CROSS JOIN game ON game.id = copy.game
WHERE copy.sweep = ?2
  AND (SELECT 1 FROM outcome WHERE outcome.run = ?1 AND outcome.module = copy.module)
ORDER BY file.below, copy.member, module.digest;
