SELECT module.digest, copy.member, game.name AS game, prefix, absolute, below, raw_below
FROM copy
CROSS JOIN module ON module.id = copy.module
CROSS JOIN game ON game.id = copy.game
CROSS JOIN file ON file.id = copy.file
CROSS JOIN folder ON folder.id = file.folder
WHERE copy.sweep = ?1
