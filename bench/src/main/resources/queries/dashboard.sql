-- A sales dashboard on TPC-H's tables. Every tile is a join, and the two views of dashboard-views.sql answer them all.

-- q01
SELECT r_name, sum(l_extendedprice * (1 - l_discount)) AS revenue
FROM lineitem JOIN orders ON l_orderkey = o_orderkey JOIN customer ON o_custkey = c_custkey
  JOIN nation ON c_nationkey = n_nationkey JOIN region ON n_regionkey = r_regionkey
GROUP BY r_name ORDER BY r_name

-- q02
SELECT n_name, sum(l_extendedprice * (1 - l_discount)) AS revenue, count(*) AS items
FROM customer, orders, lineitem, nation, region
WHERE c_custkey = o_custkey AND l_orderkey = o_orderkey AND c_nationkey = n_nationkey AND n_regionkey = r_regionkey
  AND r_name = 'ASIA' AND year(o_orderdate) = 1994
GROUP BY n_name ORDER BY revenue DESC

-- q03
SELECT year(o_orderdate) AS order_year, month(o_orderdate) AS order_month, sum(l_extendedprice * (1 - l_discount)) AS revenue
FROM lineitem JOIN orders ON l_orderkey = o_orderkey JOIN customer ON o_custkey = c_custkey
  JOIN nation ON c_nationkey = n_nationkey JOIN region ON n_regionkey = r_regionkey
WHERE year(o_orderdate) >= 1996
GROUP BY year(o_orderdate), month(o_orderdate) ORDER BY order_year, order_month

-- q04
SELECT c_mktsegment, avg(l_quantity) AS mean_quantity, max(l_extendedprice) AS dearest
FROM lineitem JOIN orders ON l_orderkey = o_orderkey JOIN customer ON o_custkey = c_custkey
  JOIN nation ON c_nationkey = n_nationkey JOIN region ON n_regionkey = r_regionkey
WHERE r_name IN ('EUROPE', 'AMERICA')
GROUP BY c_mktsegment ORDER BY c_mktsegment

-- q05
SELECT n_name, l_returnflag, count(*) AS items
FROM region JOIN nation ON r_regionkey = n_regionkey JOIN customer ON n_nationkey = c_nationkey
  JOIN orders ON c_custkey = o_custkey JOIN lineitem ON o_orderkey = l_orderkey
WHERE c_mktsegment = 'BUILDING'
GROUP BY n_name, l_returnflag HAVING count(*) > 10 ORDER BY items DESC, n_name, l_returnflag LIMIT 20

-- q06
SELECT sum(l_extendedprice * (1 - l_discount)) AS revenue, count(*) AS items, count(DISTINCT n_name) AS nations
FROM lineitem JOIN orders ON l_orderkey = o_orderkey JOIN customer ON o_custkey = c_custkey
  JOIN nation ON c_nationkey = n_nationkey JOIN region ON n_regionkey = r_regionkey
WHERE l_returnflag = 'R'

-- q07
SELECT p_brand, sum(l_extendedprice * (1 - l_discount)) AS revenue
FROM lineitem JOIN part ON l_partkey = p_partkey JOIN supplier ON l_suppkey = s_suppkey JOIN nation ON s_nationkey = n_nationkey
GROUP BY p_brand ORDER BY revenue DESC LIMIT 10

-- q08
SELECT n_name, year(l_shipdate) AS ship_year, sum(l_quantity) AS quantity
FROM lineitem JOIN part ON l_partkey = p_partkey JOIN supplier ON l_suppkey = s_suppkey JOIN nation ON s_nationkey = n_nationkey
WHERE p_mfgr = 'Manufacturer#3'
GROUP BY n_name, year(l_shipdate) ORDER BY n_name, ship_year

-- q09
SELECT l_shipmode, avg(l_quantity) AS mean_quantity, count(*) AS items
FROM part, supplier, lineitem, nation
WHERE s_suppkey = l_suppkey AND p_partkey = l_partkey AND s_nationkey = n_nationkey AND year(l_shipdate) BETWEEN 1995 AND 1997
GROUP BY l_shipmode ORDER BY l_shipmode

-- q10
SELECT p_mfgr, n_name, sum(l_extendedprice * (1 - l_discount)) AS revenue,
  rank() OVER (PARTITION BY p_mfgr ORDER BY sum(l_extendedprice * (1 - l_discount)) DESC) AS place
FROM lineitem JOIN part ON l_partkey = p_partkey JOIN supplier ON l_suppkey = s_suppkey JOIN nation ON s_nationkey = n_nationkey
WHERE l_shipmode IN ('AIR', 'REG AIR')
GROUP BY p_mfgr, n_name ORDER BY p_mfgr, place, n_name
