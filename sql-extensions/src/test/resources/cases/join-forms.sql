-- Every spelling of operands and keys, every place for a call, and the corners of the naming rules.
-- fixture
CREATE TEMP VIEW a AS VALUES (1,10), (2,20), (3,30) AS v(id, x);
CREATE TEMP VIEW b AS VALUES ('p',1,100,'u'), ('q',2,200,'v') AS v(tag, id, x, z);
CREATE TEMP VIEW c AS VALUES (2,'two'), (3,'three') AS v(k, name);

-- case: key spellings
CREATE TEMP VIEW l AS VALUES (1,1,1,1,1), (2,2,2,2,2) AS v(x, y, `my key`, `a``b`, `कुंजी`);
CREATE TEMP VIEW r AS SELECT * FROM l WHERE x = 2;
SELECT count(*) AS n FROM (
  SELECT x FROM ej(l, r, `x) UNION ALL SELECT x FROM ej(l, r, `x`y) UNION ALL SELECT x FROM ej(l, r, `x `y )
  UNION ALL SELECT x FROM ej(l, r, 'x') UNION ALL SELECT x FROM ej(l, r, "X") UNION ALL SELECT x FROM EJ (l, r, x, y)
  UNION ALL SELECT x FROM ej(l, r, ['x','y']) UNION ALL SELECT x FROM ej(l, r, [`x,`y], `y`x)
  UNION ALL SELECT x FROM ej(l, r, array('x','y')) UNION ALL SELECT x FROM ej(l, r, `x`, `y`)
  UNION ALL SELECT x FROM ej(l, r, `my key`) UNION ALL SELECT x FROM ej(l, r, [`x`, `a``b`])
  UNION ALL SELECT x FROM ej(l, r, कुंजी, `कुंजी) UNION ALL SELECT x FROM ej(l, r, `x /* ` */,,,)
  UNION ALL SELECT x FROM ej(l, r, `x,, `my key` > 1, `y` == 2) WHERE '`)' <> '`,');
--= n
--= 15
SET spark.sql.caseSensitive=true;
ej(l, r, `X);
--! X l
ej((SELECT id, x AS id FROM a) s, b, `id);
--! several

-- case: operands
CREATE TABLE d USING delta AS SELECT * FROM c;
INSERT INTO d VALUES (1,'one');
SELECT name FROM ej(a, d VERSION AS OF 0 AS old, `id, `k) WHERE old.k < 3;
--= name
--= two
SELECT * FROM ej(range(2), (VALUES (1,'w')) AS v(id, w), `id);
--= id | w
--= 1 | w
SELECT * FROM ej((a JOIN c ON id = k), b, `id);
--= id | x | k | name | tag | b_x | z
--= 2 | 20 | 2 | two | q | 200 | v
SELECT * FROM ej(c, ej(a, b, `id) AS j, `k, `id);
--= k | name | x | tag | b_x | z
--= 2 | two | 20 | q | 200 | v
DECLARE which = 'b';
SELECT other.x AS o, b.x FROM IDENTIFIER(which) other, ej(a, b, `id) WHERE a.id = 1 AND other.id = 2;
--= o | x
--= 200 | 100
ej(a, (SELECT * FROM b), `id);
--! x alias
ej((SELECT *, 0 AS b_x FROM a), b, `id);
--! b_x alias
ej(a, ghost, `id);
--! ghost

-- case: names
SELECT b.* FROM ej(a, b, `id) WHERE id = 1;
--= tag | id | x | z
--= p | 1 | 100 | u
SELECT a.*, b.tag, tag AS bare FROM ej(a, b, `id) WHERE b.x = 100 AND b_x = 100;
--= id | x | tag | bare
--= 1 | 10 | p | p
SELECT abs(b.x) AS v FROM ej(a, b, `id) ORDER BY x DESC;
--< v
--< 200
--< 100
SELECT b.tag, sum(b.x) AS s FROM ej(a, b, `id) GROUP BY tag HAVING max(x) > 10;
--= tag | s
--= q | 200
SELECT c.k, count(*) AS n FROM ej(a, c, `id, `k) GROUP BY k ORDER BY abs(k);
--< k | n
--< 2 | 1
--< 3 | 1
SELECT typeof(w.id) AS r, typeof(id) AS l FROM ej(a, (SELECT 1L AS id) w, `id);
--= r | l
--= bigint | int
SELECT id FROM ej(a, b, `id) WHERE EXISTS (SELECT 1 FROM c WHERE c.k * 100 = b.x);
--= id
--= 2
SELECT b.x FROM ej(a, b, `id) AS j;
--! x

-- case: nested calls and self joins
SELECT a.x, b.x AS bx, c.k, name FROM ej(ej(a, b, `id), c, `id, `k);
--= x | bx | k | name
--= 20 | 200 | 2 | two
SELECT x, q.x AS qx, r.x AS rx, r_x FROM ej(ej(a p, a q, `id), a r, `id,, q.x > 20);
--= x | qx | rx | r_x
--= 30 | 30 | 30 | 30
SELECT one.b_x, two.b_x AS other FROM ej(ej(a, b, `id) one, ej(a, b, `id) two, `z) WHERE one.id = 1;
--= b_x | other
--= 100 | 100
SELECT q.x, s.x AS y FROM ej(a p, b q, `id) JOIN ej(a r, b s, `id) ON q.id < s.id;
--= x | y
--= 100 | 200
WITH w AS (SELECT * FROM a) SELECT x, later.x AS y FROM cj(w, w later) WHERE later.id = id + 2;
--= x | y
--= 10 | 30

-- case: filters of lj
SELECT id, name FROM lj(ej(a, b, `id), c, `id, `k, b.x < 200);
--= id | name
--= 1 | NULL
--= 2 | NULL
SELECT id, name FROM lj(a, c, `id, `k, id IN (SELECT id FROM b), k IN (SELECT id FROM a));
--= id | name
--= 1 | NULL
--= 2 | two
--= 3 | NULL
SELECT id, b.x FROM lj(a, b, `id,, x = 10, x = 100);
--= id | x
--= 1 | 100
--= 2 | NULL
--= 3 | NULL

-- case: stored views, tables and writes
CREATE TABLE l USING parquet AS SELECT * FROM a;
CREATE TABLE r USING parquet AS SELECT * FROM b;
CREATE VIEW stored AS SELECT id, r.x FROM sej(l, r, `id,, x > 0);
CREATE VIEW whole AS ej(l, r, `id);
SELECT * FROM stored;
--< id | x
--< 1 | 100
--< 2 | 200
SELECT count(r_x) AS n FROM whole;
--= n
--= 2
CREATE TABLE t USING delta AS SELECT id, r.x FROM ej(l, r, `id);
MERGE INTO t USING ej(l, c, `id, `k) AS s ON t.id = s.id
  WHEN MATCHED THEN UPDATE SET x = s.x WHEN NOT MATCHED THEN INSERT (id, x) VALUES (s.id, s.x);
INSERT INTO t ej((SELECT 4 AS id), (SELECT 4 AS id, 40 AS x), `id);
SELECT * FROM t;
--= id | x
--= 1 | 100
--= 2 | 20
--= 3 | 30
--= 4 | 40
TRUNCATE TABLE IF EXISTS t;
TRUNCATE TABLE IF EXISTS nowhere.ghost;
SELECT count(*) AS n FROM t;
--= n
--= 0
TRUNCATE TABLE ghost;
--! ghost

-- case: subqueries, WITH and scripts
WITH j AS (ej(a, b, `id)) ej(j, c, `id, `k);
--= id | x | tag | b_x | z | name
--= 2 | 20 | q | 200 | v | two
SELECT (SELECT max(b.x) FROM ej(a, b, `id)) AS m FROM c WHERE k IN (SELECT id FROM ej(a, b, `id));
--= m
--= 200
BEGIN DECLARE n = 0; IF EXISTS (SELECT 1 FROM ej(a, b, `id)) THEN SET n = (SELECT count(*) FROM cj(a, c)); END IF; ej(a, c, `id, `k, x = n * 5); END;
--= id | x | name
--= 3 | 30 | three
EXECUTE IMMEDIATE 'SELECT name FROM ej(a, c, `id, `k, x = ?)' USING 20;
--= name
--= two

-- case: DolphinDB's naming of plain joins
CREATE TABLE l USING parquet AS SELECT * FROM a;
SET spark.dovetail.joinNaming=other;
--! dolphindb
SET spark.dovetail.joinNaming=DolphinDB;
SELECT * FROM a JOIN b ON b.id = a.id JOIN c ON b.id = c.k;
--= id | x | tag | b_x | z | name
--= 2 | 20 | q | 200 | v | two
SELECT * FROM a JOIN c ON id > k;
--= id | x | k | name
--= 3 | 30 | 2 | two
SELECT * FROM a LEFT JOIN c ON id = k WHERE id = 2;
--= id | x | k | name
--= 2 | 20 | 2 | two
CREATE VIEW stored AS SELECT * FROM l JOIN l m ON l.id = m.id + 0 AND l.x = m.x WHERE id = 1;
SET spark.dovetail.joinNaming=spark;
SELECT * FROM stored;
--= id | x | m_id
--= 1 | 10 | 1

-- case: other join functions
SELECT * FROM aj(a, b, `id);
--! aj not supported
wj(a, b, -1:0, <avg(x)>, `id);
--! wj not supported
SELECT * FROM a, pwj(a, b, `id);
--! pwj not supported
pj(a, b, `id);
--! pj not supported
lsj(a, b, `id);
--! lsj not supported
