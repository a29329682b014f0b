DELETE FROM outcome WHERE run = ?1;
DELETE FROM tally WHERE run = ?1;
DELETE FROM run WHERE id = ?1;
