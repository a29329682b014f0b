SELECT member, reason, detail.text AS detail, prefix, absolute, below, raw_below
FROM skip
CROSS JOIN detail ON detail.id = skip.detail
CROSS JOIN file ON file.id = skip.file
CROSS JOIN folder ON folder.id = file.folder
WHERE skip.sweep = ?1
