-- Queries in which our planner rules meet Spark's schema pruning, adaptive execution and order of evaluation.

-- case: nested fields of one column that is named in several letter cases
CREATE TABLE t (k INT, Info STRUCT<a:INT, b:INT, c:INT>, Parts ARRAY<STRUCT<x:INT, y:INT>>) USING column OPTIONS (key_columns 'k');
PUT INTO t VALUES (1, (2, 3, 4), array((5, 6))), (2, NULL, NULL);
SELECT K, info.c, PARTS.y FROM t WHERE INFO.b = 3 AND Info IS NOT NULL;
--= K | c | y
--= 1 | 4 | [6]
SELECT INFO FROM t WHERE info.c = 4;
--= INFO
--= {2, 3, 4}

-- case: sej takes its key ranges from a side that adaptive execution has broadcast
CREATE TEMP VIEW large AS SELECT id % 3 AS k FROM range(3000000) WHERE id < 4;
CREATE TABLE small USING column OPTIONS (key_columns 'k') AS SELECT id AS k FROM range(3);
SELECT k FROM sej(large, small, `k);
--< k
--< 0
--< 0
--< 1
--< 2

-- case: sej samples fewer columns than its colocated join reads
SET spark.sql.autoBroadcastJoinThreshold = -1;
CREATE TABLE t (k BIGINT NOT NULL, j BIGINT NOT NULL) USING column OPTIONS (partition_by 'k,j', buckets '2');
INSERT INTO t SELECT id DIV 2, id % 2 FROM range(4);
SELECT k FROM sej(t a, t b, `k) WHERE a.j = b.j;
--< k
--< 0
--< 0
--< 1
--< 1

-- case: a window and a join over a union of tables that are read by bucket
SET spark.sql.autoBroadcastJoinThreshold = -1;
CREATE TABLE t USING column OPTIONS (key_columns 'k', buckets '3') AS SELECT id AS k FROM range(2);
CREATE TEMP VIEW nothing AS SELECT id AS k FROM range(100) WHERE id % 7 = 9;
SELECT k, row_number() OVER (PARTITION BY k ORDER BY k) AS n FROM (
  SELECT * FROM t ANTI JOIN nothing USING (k) UNION ALL SELECT * FROM t ANTI JOIN nothing USING (k));
--= k | n
--= 0 | 1
--= 0 | 2
--= 1 | 1
--= 1 | 2
SELECT k, count(*) AS n FROM (
  SELECT * FROM t ANTI JOIN nothing USING (k) UNION ALL SELECT * FROM t ANTI JOIN nothing USING (k)) JOIN t USING (k) GROUP BY k;
--= k | n
--= 0 | 2
--= 1 | 2

-- case: a key lookup evaluates the target's filters, then the join's keys, then the rest
CREATE TABLE t (k INT, qty INT, site INT, mark INT) USING column OPTIONS (key_columns 'k', buckets '2');
PUT INTO t VALUES (1, 0, NULL, 0), (2, 5, 7, 0), (3, 0, 0, 0);
CREATE TABLE s USING parquet AS SELECT * FROM VALUES (1, 100, 7), (2, 100, 7), (3, 100, 7) v(k, total, site);
UPDATE t SET mark = mark + 1 FROM s WHERE t.k = s.k AND t.qty <> 0 AND s.total / t.qty > 5 AND s.total / t.qty < 50;
UPDATE t SET mark = mark + 1 FROM s WHERE t.k = s.k AND (t.site > 0 OR t.qty > 0) AND s.total / t.qty > 5;
UPDATE t SET mark = mark + 1 FROM s WHERE t.k = s.k AND s.total / t.qty > 5 AND t.site = s.site;
SELECT k, mark FROM t;
--= k | mark
--= 1 | 0
--= 2 | 3
--= 3 | 0
DELETE FROM t WHERE qty <> 0 AND EXISTS (SELECT 1 FROM s WHERE s.k = t.k AND s.total / t.qty > 5);
--= num_affected_rows
--= 1

-- case: a colocated join evaluates all of its keys before the rest of its condition
SET spark.sql.autoBroadcastJoinThreshold = -1;
CREATE TABLE a USING column OPTIONS (key_columns 'k', buckets '2') AS SELECT * FROM VALUES (1, NULL, 0), (2, 7, 5), (3, 8, 0) v(k, site, qty);
CREATE TABLE b USING column OPTIONS (key_columns 'k', buckets '2') AS SELECT * FROM VALUES (1, 7, 100), (2, 7, 100), (3, 7, 100) v(k, site, total);
SELECT a.k, total FROM a LEFT JOIN b ON a.k = b.k AND a.site = b.site AND total / qty > 5;
--= k | total
--= 1 | NULL
--= 2 | 100
--= 3 | NULL

-- case: a joined UPDATE or DELETE whose correlated subquery compares nested fields
CREATE TABLE t USING column OPTIONS (key_columns 'k') AS SELECT id AS k, named_struct('a', 0, 'b', id) AS info, 0 AS mark FROM range(4);
CREATE TABLE s USING parquet AS SELECT id AS k, named_struct('a', 0, 'b', 1L) AS info FROM range(3);
UPDATE t SET mark = 1 FROM t JOIN s ON t.k = s.k WHERE NOT EXISTS (SELECT 1 FROM s r WHERE r.k = t.k AND r.info.b = t.info.b);
UPDATE t SET mark = mark + 10 FROM t LEFT JOIN s ON t.k = s.k WHERE EXISTS (SELECT 1 FROM s r WHERE r.k = t.k AND r.info.b = t.info.b);
DELETE FROM t USING s WHERE t.k = s.k AND EXISTS (SELECT 1 FROM s r WHERE r.k = t.k AND r.info.b > t.info.b);
SELECT k, mark FROM t;
--= k | mark
--= 1 | 10
--= 2 | 1
--= 3 | 0
