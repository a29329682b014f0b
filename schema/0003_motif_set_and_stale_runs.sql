-- Which motifs the skeletons were searched for, and which runs the cache may no longer draw on.

-- One row. A release that knows more motifs looks for those in each stored skeleton.
CREATE TABLE motif_set (
    names TEXT NOT NULL                -- with spaces between them
);
INSERT INTO motif_set VALUES (
    'if switch loop if-in-if if-in-switch if-in-loop switch-in-if switch-in-switch ' ||
    'switch-in-loop loop-in-if loop-in-switch loop-in-loop loop-break-from-if ' ||
    'loop-break-from-switch switch-break-from-if continue-from-if continue-from-switch ' ||
    'return-from-if return-from-switch return-from-loop kill-from-if kill-from-switch ' ||
    'kill-from-loop value-from-if value-from-switch value-from-loop variable-from-if ' ||
    'variable-from-switch if-merge-phi switch-merge-phi loop-merge-phi loop-header-phi ' ||
    'dead-merge dead-continue dead-block merge-is-loop-header merge-is-selection-header ' ||
    'single-block-loop equal-targets shared-case fallthrough early-join break-from-latch ' ||
    'construct-in-continue empty-header phi-only-header constant-condition unreachable vector ' ||
    'array struct pointer-chain pointer-copy pointer-phi image image-array sampler ' ||
    'sampler-array relaxed-precision undef undef-phi kept-load signed-selector selector-8 ' ||
    'selector-16 selector-64 far-literals selection-control loop-control loop-counts ' ||
    'branch-weights terminate-invocation ray-terminator mesh-terminator'
);

-- 1 once its tool, though it seems the same, has been seen to give other outcomes.
ALTER TABLE run ADD COLUMN is_stale INTEGER NOT NULL DEFAULT 0;
