-- name: keep
UPDATE skeleton SET packed = ?2, motifs = ?3 WHERE id = ?1 AND packed IS NULL;

-- name: find
SELECT digest, packed, text FROM skeleton CROSS JOIN detail ON detail.id = motifs WHERE digest = ?1;

-- name: of_run
SELECT digest, packed, text
FROM skeleton
CROSS JOIN detail ON detail.id = motifs
WHERE skeleton.id IN (SELECT skeleton FROM outcome WHERE run = ?1);

-- name: digests
SELECT digest FROM skeleton WHERE id IN (SELECT skeleton FROM outcome WHERE run = ?1);

-- name: count_without
SELECT count(*)
FROM outcome
CROSS JOIN kind ON kind.id = outcome.kind
WHERE run = ?1 AND skeleton IS NULL AND status != 'invalid';

-- name: any
SELECT EXISTS (SELECT 1 FROM outcome WHERE run = ?1 AND skeleton IS NOT NULL AND function != -1);

-- name: lacking
SELECT module.digest, prefix, absolute, below, raw_below
FROM copy
CROSS JOIN module ON module.id = copy.module
CROSS JOIN file ON file.id = copy.file
CROSS JOIN folder ON folder.id = file.folder
WHERE copy.sweep = ?2 AND copy.module IN (
    SELECT module
    FROM outcome
    CROSS JOIN kind ON kind.id = outcome.kind
    WHERE run = ?1 AND skeleton IS NULL AND status != 'invalid'
)
ORDER BY copy.file;

-- name: attach
UPDATE outcome
SET skeleton = (SELECT id FROM skeleton WHERE digest = ?4)
WHERE run = ?1 AND module = (SELECT id FROM module WHERE digest = ?2) AND function = ?3;
