SELECT module.digest, nullif(outcome.function, ?2) AS function
FROM module_begun AS begun
CROSS JOIN run ON run.sweep = begun.sweep
CROSS JOIN outcome ON outcome.run = run.id AND outcome.module = begun.module
CROSS JOIN module ON module.id = begun.module
WHERE begun.sweep = ?1
