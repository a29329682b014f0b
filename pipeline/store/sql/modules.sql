-- name: columns
-- The modules that run ?1 has outcomes for, with a row for each of their copies in sweep ?2. One of
-- the next three follows this, and then an order.
SELECT module.id, module.digest, folder.prefix, file.below, nullif(copy.member, ''), game.name

-- name: all
FROM module
LEFT JOIN copy ON copy.sweep = ?2 AND copy.module = module.id
LEFT JOIN file ON file.id = copy.file
LEFT JOIN folder ON folder.id = file.folder
LEFT JOIN game ON game.id = copy.game
WHERE (SELECT 1 FROM outcome WHERE outcome.run = ?1 AND outcome.module = module.id)

-- name: all_copies
FROM copy
CROSS JOIN module ON module.id = copy.module
CROSS JOIN file ON file.id = copy.file
CROSS JOIN folder ON folder.id = file.folder
CROSS JOIN game ON game.id = copy.game
WHERE copy.sweep = ?2
  AND (SELECT 1 FROM outcome WHERE outcome.run = ?1 AND outcome.module = copy.module)

-- name: some
-- ?3 is a JSON array of modules that the run has.
FROM json_each(?3) wanted
CROSS JOIN module ON module.id = wanted.value
LEFT JOIN copy ON copy.sweep = ?2 AND copy.module = module.id
LEFT JOIN file ON file.id = copy.file
LEFT JOIN folder ON folder.id = file.folder
LEFT JOIN game ON game.id = copy.game

-- name: rows
-- The outcomes of run ?1 for module ?2, with their notes if ?3.
SELECT nullif(o.function, -1), f.name, kind.status, kind.category, detail.text, f.blocks,
       iif(o.skeleton IS NOT NULL AND o.function != -1,
           (SELECT digest FROM skeleton WHERE skeleton.id = o.skeleton),
           NULL),
       iif(o.detail IS NOT NULL AND o.skeleton IS NOT NULL,
           (SELECT text FROM skeleton CROSS JOIN detail ON detail.id = motifs WHERE skeleton.id = o.skeleton),
           NULL),
       blame.bug, bug.title, bug.known, bug.is_new,
       f.unstructured IS 1, iif(?3, (SELECT text FROM detail WHERE detail.id = o.note), NULL), {figures}
FROM outcome o
LEFT JOIN function f ON f.module = o.module AND f.id = o.function
LEFT JOIN kind ON kind.id = o.kind
LEFT JOIN detail ON detail.id = o.detail
LEFT JOIN blame ON o.skeleton IS NOT NULL
               AND blame.run = ?1 AND blame.module = ?2 AND blame.function = o.function
LEFT JOIN bug ON blame.bug IS NOT NULL AND bug.run = ?1 AND bug.id = blame.bug
WHERE o.run = ?1 AND o.module = ?2
ORDER BY o.function;
