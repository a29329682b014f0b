UPDATE run
SET structurizer = ?2, whole_modules = ?3, tool_version = ?4, tool_digest = ?5, tool_limits = ?6,
    tool_libraries = ?7, trips = ?8
WHERE id = ?1
