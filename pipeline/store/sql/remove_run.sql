DELETE FROM outcome WHERE run = ?1;
DELETE FROM trial WHERE run = ?1;
DELETE FROM awaited WHERE run = ?1;
DELETE FROM bug WHERE run = ?1;
DELETE FROM blame WHERE run = ?1;
DELETE FROM tally WHERE run = ?1;
DELETE FROM run WHERE id = ?1;
