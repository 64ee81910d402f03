-- SET with a list of columns, and WITH queries beside the target.

-- fixture
CREATE TABLE box USING column OPTIONS (key_columns 'id') AS VALUES (1, 2, 3), (2, 4, 5) AS v(id, width, height);

-- case: values, ROW, DEFAULT and single assignments mix
UPDATE box SET (width, height) = ROW (height, DEFAULT), id = id + 10 WHERE id = 1;
UPDATE box b SET id = 20, (b.height) = ((SELECT 7) + 1) WHERE id = 2;
SELECT * FROM box;
--= id | width | height
--= 11 | 3 | NULL
--= 20 | 4 | 8

-- case: a correlated query gives NULLs where it has no row
CREATE TEMP VIEW measured AS VALUES (1, 10, 'x'), (1, 30, 'y') AS v(id, size, note);
UPDATE box SET (width, height) = (SELECT min(size), max(size) FROM measured m WHERE m.id = box.id);
SELECT * FROM box;
--= id | width | height
--= 1 | 10 | 30
--= 2 | NULL | NULL

-- case: the query is evaluated once
UPDATE box SET (width, height) = (SELECT id, id FROM range(100000) ORDER BY rand() LIMIT 1);
SELECT count(*) AS row_count FROM box WHERE width = height;
--= row_count
--= 2

-- case: the counts of columns and values differ
UPDATE box SET (width, height) = (1, 2, 3);
--! one value for each
UPDATE box SET (width, height) = (SELECT 1);
--! column
UPDATE box SET (width, height) = 1;
--! one value for each
UPDATE box SET (width, width) = (1, 2);
--! width twice

-- case: a list of columns on a plain Delta table
CREATE TABLE plain USING delta AS TABLE box;
UPDATE plain SET (width, height) = (SELECT 'a' = 'a', 9) WHERE id = 1;
SELECT * FROM plain;
--= id | width | height
--= 1 | 1 | 9
--= 2 | 4 | 5

-- case: no statement changes the table beneath a WITH query with the target's name
CREATE TABLE crate USING column AS TABLE box;
WITH box AS (TABLE crate) DELETE FROM box;
--! box WITH
WITH box AS (SELECT * FROM crate) UPDATE box b SET width = 0 FROM range(1);
--! box WITH
WITH box AS (SELECT * FROM crate) MERGE INTO box USING (FROM range(3)) r ON box.id = r.id WHEN MATCHED THEN DELETE;
--! box WITH
