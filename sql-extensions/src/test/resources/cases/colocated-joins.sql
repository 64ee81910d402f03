-- Joins by bucket beneath other operators, and join functions in statements that write.
-- fixture
SET spark.sql.autoBroadcastJoinThreshold=-1;
CREATE TABLE a (id INT NOT NULL, x INT) USING column OPTIONS (key_columns 'id', buckets '3');
CREATE TABLE b (id INT NOT NULL, x INT) USING column OPTIONS (key_columns 'id', buckets '3');
INSERT INTO a SELECT id, id * 10 FROM range(6);
INSERT INTO b SELECT id, id * 100 FROM range(3, 9);

-- case: under a union, a cache, a limit and a window
SELECT id, count(*) AS n, sum(x + y + k) AS s FROM (
  SELECT * FROM a JOIN b r(k, y) ON id = k UNION ALL SELECT * FROM a JOIN b r(k, y) ON id = k) GROUP BY id;
--= id | n | s
--= 3 | 2 | 666
--= 4 | 2 | 888
--= 5 | 2 | 1110
SELECT i, count(*) AS n, max(j) AS j FROM (
  SELECT a.id i, b.id j FROM a JOIN b ON a.id = b.id UNION ALL SELECT a.id, b.id FROM a JOIN b ON a.id = b.id) GROUP BY i;
--= i | n | j
--= 3 | 2 | 3
--= 4 | 2 | 4
--= 5 | 2 | 5
CACHE TABLE kept AS SELECT * FROM sej(a, b, `id);
SELECT id, b_x FROM kept WHERE x > 30;
--= id | b_x
--= 4 | 400
--= 5 | 500
UNCACHE TABLE kept;
SELECT id FROM sej(a, b, `id) LIMIT 2 OFFSET 1;
--< id
--< 4
--< 5
SELECT id, sum(b.x) OVER (PARTITION BY id) AS s FROM ej(a, b, `id,, x > (SELECT min(x) / 10 FROM b));
--= id | s
--= 4 | 400
--= 5 | 500
SELECT id, (SELECT x FROM b WHERE b.id = a.id) AS y FROM a WHERE id IN (2, 3);
--= id | y
--= 2 | NULL
--= 3 | 300
SELECT count(*) AS n FROM a WHERE id IN (SELECT id FROM b) OR x = 0;
--= n
--= 4
sej(a, b, `id,, id = 4);
--< id | x | b_x
--< 4 | 40 | 400
sej(a, b, `id,, x < 0);
--< id | x | b_x

-- case: column types, added columns and empty tables
CREATE TABLE t (id INT, v VARIANT, s STRING, c CHAR(3), d DECIMAL(30,2), y BLOB, f BOOLEAN)
  USING column OPTIONS (key_columns 'id', buckets '3');
sej(a, t, `id);
--< id | x | v | s | c | d | y | f
INSERT INTO t SELECT id, parse_json('{"n":' || id || '}'), 'S', 'c', id, CAST('y' AS BINARY), id = 4 FROM range(4, 6);
SELECT id, v, c || '.' AS c, d, y, f FROM sej(a, t, `id);
--< id | v | c | d | y | f
--< 4 | {"n":4} | c  . | 4.00 | y | true
--< 5 | {"n":5} | c  . | 5.00 | y | false
ALTER TABLE b ADD COLUMN z STRUCT<p: INT, q: ARRAY<STRING>>;
PUT INTO b VALUES (5, 5, struct(1, array('q')));
SELECT id, z, z.q AS q FROM sej(a, b, `id);
--< id | z | q
--< 3 | NULL | NULL
--< 4 | NULL | NULL
--< 5 | {1, [q]} | [q]
SELECT id, z.p AS p FROM ej(a, b, `id) WHERE z.p = 1;
--= id | p
--= 5 | 1

-- case: join functions in UPDATE, DELETE and PUT
UPDATE a SET x = b.x + b_x + b.id FROM sej(a, b, `id,, x > 40);
UPDATE a SET x = r.x FROM lj(a, b r, `id,, x = 30) WHERE id IN (2, 3, 4);
DELETE b FROM ej(a, b, `id) WHERE a.x IS NULL;
PUT INTO a ej(b, (SELECT 8 AS id), `id);
SET spark.dovetail.joinNaming=dolphindb;
UPDATE b SET x = x + a.x FROM b JOIN a ON a.id = b.id WHERE id = 3;
SELECT * FROM fj(a, b, `id) WHERE id > 1 OR b.id < 7;
--= id | x | b_id | b_x
--= 2 | NULL | NULL | NULL
--= 3 | 300 | 3 | 600
--= 4 | NULL | NULL | NULL
--= 5 | 1005 | 5 | 500
--= NULL | NULL | 6 | 600
--= 8 | 800 | 8 | 800
