-- The outcomes of run ?1 for module ?2.
SELECT nullif(o.function, -1), f.name, kind.status, kind.category, detail.text, f.blocks, {figures}
FROM outcome o
LEFT JOIN function f ON f.module = o.module AND f.id = o.function
LEFT JOIN kind ON kind.id = o.kind
LEFT JOIN detail ON detail.id = o.detail
WHERE o.run = ?1 AND o.module = ?2
ORDER BY o.function;
