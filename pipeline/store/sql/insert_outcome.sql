-- OR FAIL spares SQLite a journal for each statement. An error ends the transaction anyway.
INSERT OR FAIL INTO outcome
    (run, module, function, skeleton, kind, detail, signature, note, coverage, {figures})
VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, {figure_parameters})
