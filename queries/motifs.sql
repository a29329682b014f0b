-- How many functions have each motif, and pass with it; those that the dump never has come first.
--
-- :run is a run's id, by default the latest. A built-in run has motifs once it is triaged.
WITH chosen AS (
    SELECT coalesce(:run, (SELECT run_id FROM runs ORDER BY ordinal DESC)) AS run_id
),
skeletons AS MATERIALIZED (
    SELECT skeleton, count(*) AS functions, sum(status IN ('ok', 'accepted')) AS passed
    FROM results
    WHERE run_id = (SELECT run_id FROM chosen) AND skeleton IS NOT NULL
    GROUP BY skeleton
),
found AS (
    SELECT motif, count(*) AS skeletons, sum(functions) AS functions, sum(passed) AS passed
    FROM skeletons
    CROSS JOIN motifs USING (skeleton)
    GROUP BY motif
),
known AS (
    SELECT value AS motif FROM json_each('[
        "if", "switch", "loop", "if-in-if", "if-in-switch", "if-in-loop", "switch-in-if",
        "switch-in-switch", "switch-in-loop", "loop-in-if", "loop-in-switch", "loop-in-loop",
        "loop-break-from-if", "loop-break-from-switch", "switch-break-from-if",
        "continue-from-if", "continue-from-switch", "return-from-if", "return-from-switch",
        "return-from-loop", "kill-from-if", "kill-from-switch", "kill-from-loop", "value-from-if",
        "value-from-switch", "value-from-loop", "variable-from-if", "variable-from-switch",
        "if-merge-phi", "switch-merge-phi", "loop-merge-phi",
        "loop-header-phi", "dead-merge", "dead-continue", "dead-block", "merge-is-loop-header",
        "merge-is-selection-header", "single-block-loop", "equal-targets", "shared-case",
        "fallthrough", "early-join", "break-from-latch", "construct-in-continue", "empty-header",
        "phi-only-header", "constant-condition", "unreachable", "vector", "array", "struct",
        "pointer-chain", "pointer-copy", "pointer-phi", "image", "image-array", "sampler",
        "sampler-array", "relaxed-precision", "undef", "undef-phi", "kept-load",
        "signed-selector", "selector-8", "selector-16", "selector-64", "far-literals",
        "selection-control", "loop-control", "loop-counts", "branch-weights",
        "terminate-invocation", "ray-terminator", "mesh-terminator"
    ]')
)
SELECT motif, coalesce(skeletons, 0) AS skeletons, coalesce(functions, 0) AS functions, passed
FROM known
LEFT JOIN found USING (motif)
WHERE EXISTS (SELECT 1 FROM skeletons)
ORDER BY functions, motif
LIMIT coalesce(:limit, -1);
