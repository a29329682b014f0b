-- name: copies
SELECT module.digest, copy.member, game.name AS game, prefix, absolute, below, raw_below
FROM copy
CROSS JOIN module ON module.id = copy.module
CROSS JOIN game ON game.id = copy.game
CROSS JOIN file ON file.id = copy.file
CROSS JOIN folder ON folder.id = file.folder
WHERE copy.sweep = ?1;

-- name: outcomes
SELECT module.digest, nullif(o.function, ?3), function.name, function.blocks,
       function.unstructured IS 1,
       (SELECT digest FROM skeleton WHERE skeleton.id = o.skeleton), {outcome}
FROM outcome o
CROSS JOIN module ON module.id = o.module
CROSS JOIN function ON function.module = o.module AND function.id = o.function
CROSS JOIN kind ON kind.id = o.kind
WHERE o.run = (SELECT id FROM run WHERE sweep = ?1 AND label = ?2);

-- name: trials
SELECT skeleton.digest, o.reused, {outcome}
FROM trial o
CROSS JOIN skeleton ON skeleton.id = o.skeleton
CROSS JOIN kind ON kind.id = o.kind
WHERE o.run = (SELECT id FROM run WHERE sweep = ?1 AND label = ?2);

-- name: skips
SELECT member, reason, detail.text AS detail, prefix, absolute, below, raw_below
FROM skip
CROSS JOIN detail ON detail.id = skip.detail
CROSS JOIN file ON file.id = skip.file
CROSS JOIN folder ON folder.id = file.folder
WHERE skip.sweep = ?1;
