-- The outcomes of run ?1 for module ?2.
SELECT nullif(o.function, -1), f.name, kind.status, kind.category, detail.text, f.blocks,
       iif(o.detail IS NOT NULL AND o.skeleton IS NOT NULL,
           (SELECT text FROM skeleton CROSS JOIN detail ON detail.id = motifs WHERE skeleton.id = o.skeleton),
           NULL),
       blame.bug, iif(blame.bug IS NULL, NULL, (SELECT title FROM bug WHERE run = ?1 AND id = blame.bug)),
       {figures}
FROM outcome o
LEFT JOIN function f ON f.module = o.module AND f.id = o.function
LEFT JOIN kind ON kind.id = o.kind
LEFT JOIN detail ON detail.id = o.detail
LEFT JOIN blame ON o.skeleton IS NOT NULL
               AND blame.run = ?1 AND blame.module = ?2 AND blame.function = o.function
WHERE o.run = ?1 AND o.module = ?2
ORDER BY o.function;
