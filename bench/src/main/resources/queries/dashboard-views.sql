-- The views under dashboard.sql: one by customer, and one by part and supplier.

-- q01
CREATE OR REPLACE MATERIALIZED VIEW dashboard_q01 REFRESH EVERY 1 YEAR
ENGINE = MergeTree ORDER BY (order_year, r_name) SETTINGS distribution = 'broadcast' AS
SELECT r_name, n_name, c_mktsegment, l_returnflag, year(o_orderdate) AS order_year, month(o_orderdate) AS order_month,
  sum(l_extendedprice * (1 - l_discount)) AS revenue, sum(l_quantity) AS quantity, max(l_extendedprice) AS dearest, count(*) AS items
FROM lineitem JOIN orders ON l_orderkey = o_orderkey JOIN customer ON o_custkey = c_custkey
  JOIN nation ON c_nationkey = n_nationkey JOIN region ON n_regionkey = r_regionkey
GROUP BY r_name, n_name, c_mktsegment, l_returnflag, year(o_orderdate), month(o_orderdate)

-- q02
CREATE OR REPLACE MATERIALIZED VIEW dashboard_q02 REFRESH EVERY 1 YEAR
ENGINE = MergeTree ORDER BY (ship_year, p_mfgr) SETTINGS distribution = 'broadcast' AS
SELECT n_name, p_mfgr, p_brand, l_shipmode, year(l_shipdate) AS ship_year,
  sum(l_extendedprice * (1 - l_discount)) AS revenue, sum(l_quantity) AS quantity, count(*) AS items
FROM lineitem JOIN part ON l_partkey = p_partkey JOIN supplier ON l_suppkey = s_suppkey JOIN nation ON s_nationkey = n_nationkey
GROUP BY n_name, p_mfgr, p_brand, l_shipmode, year(l_shipdate)
