-- name: searched
SELECT names FROM motif_set;

-- name: set_searched
UPDATE motif_set SET names = ?1;

-- name: skeletons
SELECT digest FROM skeleton WHERE packed IS NOT NULL;

-- name: intern
INSERT OR IGNORE INTO detail (text) VALUES (?1);

-- name: set
UPDATE skeleton SET motifs = (SELECT id FROM detail WHERE text = ?2) WHERE digest = ?1;
