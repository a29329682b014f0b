SELECT module.digest, nullif(o.function, ?3), function.name, function.blocks,
       (SELECT digest FROM skeleton WHERE skeleton.id = o.skeleton), {outcome}
FROM outcome o
CROSS JOIN module ON module.id = o.module
CROSS JOIN function ON function.module = o.module AND function.id = o.function
CROSS JOIN kind ON kind.id = o.kind
WHERE o.run = (SELECT id FROM run WHERE sweep = ?1 AND label = ?2)
