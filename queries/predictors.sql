-- The motifs that best predict each failure: few functions with such a motif pass, and many fail in this way.
--
-- :run is a run's id, by default the latest. :limit is the number for each failure, by default 5.
-- A built-in run has motifs once it is triaged.
WITH chosen AS (
    SELECT coalesce(:run, (SELECT run_id FROM runs ORDER BY ordinal DESC)) AS run_id
),
skeletons AS MATERIALIZED (
    SELECT skeleton, status, category, signature, count(*) AS functions
    FROM results
    WHERE run_id = (SELECT run_id FROM chosen) AND skeleton IS NOT NULL
    GROUP BY skeleton, status, category, signature
),
cells AS MATERIALIZED (
    SELECT motif, status, category, signature, sum(functions) AS functions
    FROM skeletons
    CROSS JOIN motifs USING (skeleton)
    GROUP BY motif, status, category, signature
),
failures AS (
    SELECT status, category, signature, sum(functions) AS failures
    FROM skeletons
    WHERE category IS NOT NULL
    GROUP BY status, category, signature
),
scored AS (
    SELECT status, category, signature, failures, motif, functions AS with_motif,
           (SELECT coalesce(sum(functions), 0) FROM cells passes
            WHERE passes.motif = cells.motif AND passes.category IS NULL) AS passed_with_motif,
           (SELECT sum(functions) FROM cells any WHERE any.motif = cells.motif) AS everywhere
    FROM failures
    JOIN cells USING (status, category, signature)
),
ranked AS (
    SELECT *, row_number() OVER (
        PARTITION BY status, category, signature
        ORDER BY 1.0 * with_motif / (with_motif + passed_with_motif) DESC,
                 1.0 * with_motif * with_motif / everywhere DESC, motif
    ) AS place
    FROM scored
)
SELECT status, category, failures, motif, with_motif, passed_with_motif, signature
FROM ranked
WHERE place <= coalesce(:limit, 5)
ORDER BY failures DESC, status, signature, place;
