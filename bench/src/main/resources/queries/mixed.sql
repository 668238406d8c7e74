-- Joins, groupings and windows on TPC-H's tables. The queries named h are held out: nobody profiles or tunes for them.

-- q01
SELECT l_partkey, count(DISTINCT l_suppkey) AS n
FROM lineitem
GROUP BY l_partkey ORDER BY n DESC, l_partkey LIMIT 10

-- q02
SELECT l_comment, count(*) AS n
FROM lineitem
GROUP BY l_comment ORDER BY n DESC, l_comment LIMIT 10

-- q03
SELECT l_suppkey, l_shipdate, sum(l_quantity) AS q
FROM lineitem
GROUP BY l_suppkey, l_shipdate ORDER BY q DESC, l_suppkey, l_shipdate LIMIT 10

-- q04
SELECT l_shipmode, count(DISTINCT l_partkey), count(DISTINCT l_orderkey)
FROM lineitem
GROUP BY l_shipmode

-- q05
SELECT count(*)
FROM (SELECT row_number() OVER (PARTITION BY o_custkey ORDER BY o_totalprice DESC, o_orderkey) AS place, o_orderstatus
FROM orders) t WHERE place = 1 AND o_orderstatus = 'F'

-- q06
SELECT max(total)
FROM (SELECT sum(l_quantity) OVER (PARTITION BY l_suppkey ORDER BY l_shipdate) AS total
FROM lineitem WHERE l_shipmode IN ('AIR', 'RAIL')) t

-- q07
SELECT count(*)
FROM (SELECT l_shipdate, lag(l_shipdate) OVER (PARTITION BY l_orderkey ORDER BY l_linenumber) AS earlier
FROM lineitem) t WHERE earlier > l_shipdate

-- q08
SELECT o_orderpriority, count(*), sum(l_extendedprice)
FROM lineitem JOIN orders ON o_orderkey = l_orderkey
GROUP BY o_orderpriority

-- q09
SELECT p_brand, count(*), max(l_extendedprice)
FROM lineitem JOIN part ON p_partkey = l_partkey
GROUP BY p_brand

-- q10
SELECT count(*), sum(ps_supplycost)
FROM lineitem JOIN partsupp ON ps_partkey = l_partkey AND ps_suppkey = l_suppkey

-- q11
SELECT c_name, sum(o_totalprice) AS spent
FROM customer JOIN orders ON o_custkey = c_custkey
GROUP BY c_name ORDER BY spent DESC LIMIT 10

-- q12
SELECT count(*)
FROM orders a JOIN orders b ON a.o_custkey = b.o_custkey AND a.o_orderdate = b.o_orderdate AND a.o_orderkey < b.o_orderkey

-- q13
SELECT count(*)
FROM part WHERE p_partkey NOT IN (SELECT l_partkey
FROM lineitem WHERE l_quantity = 50)

-- q14
SELECT upper(substring(o_clerk, 12)) AS clerk, count(DISTINCT c_nationkey) AS n
FROM orders JOIN customer ON c_custkey = o_custkey
GROUP BY clerk ORDER BY n, clerk LIMIT 10

-- q15
SELECT l_returnflag, l_linestatus, l_shipmode, count(*), sum(l_tax)
FROM lineitem
GROUP BY ROLLUP (l_returnflag, l_linestatus, l_shipmode)

-- q16
SELECT n, count(*)
FROM (SELECT l_partkey, count(*) AS n
FROM lineitem
GROUP BY l_partkey) t
GROUP BY n

-- q17
SELECT count(*)
FROM (SELECT o_custkey
FROM orders WHERE o_orderdate < '1995-01-01' INTERSECT SELECT o_custkey
FROM orders WHERE o_orderpriority = '1-URGENT') t

-- q18
SELECT l_orderkey, l_linenumber, l_comment
FROM lineitem ORDER BY l_comment, l_orderkey, l_linenumber LIMIT 10 OFFSET 5000

-- q19
SELECT s_nationkey, c_nationkey, count(*) AS n
FROM lineitem JOIN supplier ON s_suppkey = l_suppkey JOIN orders ON o_orderkey = l_orderkey JOIN customer ON c_custkey = o_custkey
GROUP BY s_nationkey, c_nationkey ORDER BY n DESC, s_nationkey, c_nationkey LIMIT 10

-- q20
SELECT count(*), count(o_orderkey)
FROM customer LEFT JOIN orders ON o_custkey = c_custkey AND o_totalprice > 300000

-- h01
SELECT o_custkey, count(DISTINCT o_clerk) AS n, max(o_comment)
FROM orders
GROUP BY o_custkey ORDER BY n DESC, o_custkey LIMIT 10

-- h02
SELECT count(DISTINCT o_comment)
FROM orders

-- h03
SELECT l_partkey, l_shipmode, min(l_shipdate), sum(l_extendedprice) AS s
FROM lineitem
GROUP BY l_partkey, l_shipmode ORDER BY s DESC, l_partkey LIMIT 10

-- h04
SELECT count(*)
FROM (SELECT rank() OVER (PARTITION BY ps_suppkey ORDER BY ps_supplycost) AS place
FROM partsupp) t WHERE place <= 3

-- h05
SELECT count(*)
FROM (SELECT o_totalprice, max(o_totalprice) OVER (PARTITION BY o_clerk, o_orderstatus) AS top
FROM orders) t WHERE o_totalprice * 2 > top

-- h06
SELECT p_type, year(l_shipdate) AS y, sum(l_quantity) AS q
FROM lineitem JOIN part ON p_partkey = l_partkey WHERE p_size < 25
GROUP BY p_type, y ORDER BY q DESC, p_type, y LIMIT 10

-- h07
SELECT c_mktsegment, count(DISTINCT l_partkey)
FROM customer JOIN orders ON o_custkey = c_custkey JOIN lineitem ON l_orderkey = o_orderkey WHERE o_orderdate >= '1997-01-01'
GROUP BY c_mktsegment

-- h08
SELECT count(*)
FROM orders JOIN (SELECT o_custkey AS buyer, max(o_orderdate) AS latest
FROM orders
GROUP BY o_custkey) t ON buyer = o_custkey AND latest = o_orderdate

-- h09
SELECT count(*)
FROM part a JOIN part b ON a.p_name = b.p_name AND a.p_partkey <> b.p_partkey

-- h10
SELECT count(*)
FROM (SELECT l_suppkey, l_partkey
FROM lineitem WHERE l_returnflag = 'R' UNION SELECT ps_suppkey, ps_partkey
FROM partsupp WHERE ps_availqty < 5000) t
