SELECT uid FROM sweep WHERE id = ?1;
