UPDATE run
SET structurizer = ?2, whole_modules = ?3, tool_version = ?4, tool_digest = ?5, tool_limits = ?6,
    tool_libraries = ?7, trips = ?8, check_version = ?9, left_out = ?10
WHERE id = ?1
