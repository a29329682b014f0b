-- name: digests_with_prefix
SELECT digest FROM module WHERE digest >= ?1 AND digest < ?1 || 'g' ORDER BY digest LIMIT ?2;

-- name: of_module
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
ORDER BY max(sweep.id) DESC, path, member;

-- name: folders
SELECT id, prefix, absolute FROM folder;

-- name: swept
SELECT EXISTS (
    SELECT 1
    FROM file
    CROSS JOIN sweep
    CROSS JOIN copy ON copy.sweep = sweep.id AND +copy.file = file.id
    WHERE file.folder = ?1 AND file.below = ?2
      AND (?3 IS NULL OR sweep.id = (SELECT sweep FROM run WHERE id = ?3))
      AND (?4 IS NULL OR EXISTS (SELECT 1 FROM module CROSS JOIN copy held ON held.module = module.id
                                 WHERE digest = ?4 AND held.sweep = sweep.id))
);
