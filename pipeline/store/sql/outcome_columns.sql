kind.status, kind.category,
(SELECT text FROM detail WHERE detail.id = o.detail),
(SELECT text FROM detail WHERE detail.id = o.signature),
(SELECT text FROM detail WHERE detail.id = o.note),
o.coverage, {figures}
