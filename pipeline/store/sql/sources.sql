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
