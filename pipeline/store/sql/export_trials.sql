SELECT skeleton.digest, o.reused, {outcome}
FROM trial o
CROSS JOIN skeleton ON skeleton.id = o.skeleton
CROSS JOIN kind ON kind.id = o.kind
WHERE o.run = (SELECT id FROM run WHERE sweep = ?1 AND label = ?2)
