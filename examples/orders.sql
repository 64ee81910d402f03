-- Run with: ./dovetail examples/orders.sql

-- A column table is a Delta table with a key. Its files are bucketed and sorted.
CREATE OR REPLACE TABLE customers (cid BIGINT, name STRING, region STRING)
USING column OPTIONS (key_columns 'cid', buckets '4');

-- Orders share the customers' buckets, so a join on cid needs no shuffle.
CREATE OR REPLACE TABLE orders (
  order_id BIGINT, cid BIGINT, status STRING, qty INT, price DECIMAL(9,2), ship_to STRING)
USING column OPTIONS (key_columns 'order_id', partition_by 'cid', colocate_with 'customers');

INSERT INTO customers
VALUES (1, 'Ada', 'north'), (2, 'Bo', 'south'), (3, 'Chen', 'east'), (4, 'Dara', 'west');

CREATE TEMP VIEW incoming (order_id BIGINT, cid BIGINT, status STRING, qty INT, price DECIMAL(9,2))
USING csv OPTIONS (path '${scriptDir}/orders.csv', header 'true', mode 'FAILFAST');

INSERT INTO orders (order_id, cid, status, qty, price) SELECT * FROM incoming;

-- PUT replaces order 1002 and adds order 1007.
PUT INTO orders VALUES (1002, 1, 'shipped', 1, 229.00, NULL), (1007, 2, 'open', 4, 11.50, NULL);

-- UPDATE takes its new values from a join.
UPDATE orders SET o.ship_to = c.region
FROM orders o JOIN customers c ON o.cid = c.cid
WHERE o.status <> 'cancelled';

-- ej is an inner join on the named keys. The last argument filters its left side.
SELECT name, sum(qty * price) AS open_value
FROM ej(orders, customers, `cid, , status = 'open')
GROUP BY name ORDER BY name;

-- sej also sorts by the keys, and like ej it can be a whole statement.
sej(customers, orders, `cid);
