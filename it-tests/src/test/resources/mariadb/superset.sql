# Time grains, under the name of their column.
?1 DATE_FORMAT(?2, '%Y-%m-%d %H:%i:%s') ; DATE_FORMAT(?2, '%Y-%m-%d %H:00:00') ; DATE_ADD(DATE(?2), INTERVAL (HOUR(?2)*60 + MINUTE(?2)) MINUTE) ; DATE(?2) ; DATE(DATE_SUB(?2, INTERVAL DAYOFWEEK(?2) - 1 DAY)) ; DATE(DATE_SUB(?2, INTERVAL DAYOFWEEK(DATE_SUB(?2, INTERVAL 1 DAY)) - 1 DAY)) ; DATE(DATE_SUB(?2, INTERVAL DAYOFMONTH(?2) - 1 DAY)) ; MAKEDATE(YEAR(?2), 1) + INTERVAL QUARTER(?2) QUARTER - INTERVAL 1 QUARTER ; DATE(DATE_SUB(?2, INTERVAL DAYOFYEAR(?2) - 1 DAY))
?2 day ; placed ; shipped
SELECT ?1 AS ?2, sum(amount) AS `SUM(amount)` FROM orders WHERE ?2 >= STR_TO_DATE('1950-01-01', '%Y-%m-%d') AND ?2 < STR_TO_DATE('2024-12-31 00:00:00.000000', '%Y-%m-%d %H:%i:%s.%f') GROUP BY ?1 LIMIT 10000
SELECT ?1 AS __timestamp, status AS status, COUNT(*) AS count FROM orders INNER JOIN (SELECT status AS status__, COUNT(*) AS mme_inner__ FROM orders GROUP BY status ORDER BY mme_inner__ DESC, status LIMIT 3) AS series_limit ON status = status__ GROUP BY status, ?1 ORDER BY count DESC, 1, 2 LIMIT 50

# Metrics.
?1 count(DISTINCT customer) ; AVG(weight) ; STDDEV_SAMP(amount) ; VAR_SAMP(quantity) ; max(day) ; SUM(amount)/SUM(quantity) ; SUM(status = 'paid') ; GROUP_CONCAT(DISTINCT quantity ORDER BY quantity SEPARATOR ', ') ; ROUND(100.0 * SUM(rush) / COUNT(*), 1)
SELECT country AS country, ?1 AS `My metric` FROM (SELECT o.*, c.country FROM orders o JOIN customers c ON c.id = o.customer) AS virtual_table WHERE (status IS NULL OR status NOT IN ('new')) AND rush IN (true, false) GROUP BY country HAVING (COUNT(*) > 1) ORDER BY `My metric` DESC, country LIMIT 100

SELECT DISTINCT status AS column_values FROM orders LIMIT 10000
SELECT COUNT(*) AS rowcount FROM (SELECT id AS id FROM orders WHERE lower(status) LIKE lower('%AI%') LIMIT 50000) AS rowcount_qry
SELECT sum(amount) AS amount FROM orders GROUP BY customer HAVING sum(amount) > 1000 ORDER BY sum(amount) DESC

# Tables of raw rows, with a calculated column.
?1 DATEDIFF(shipped, placed) ; DATE_FORMAT(placed, '%b %Y') ; CONCAT('Q', QUARTER(placed), ' ', YEAR(placed)) ; DAYNAME(placed) ; LAST_DAY(placed) ; IF(WEEKDAY(placed) >= 5, 'weekend', 'weekday') ; TIMESTAMPDIFF(HOUR, placed, shipped) DIV 24 ; COALESCE(NULLIF(status, ''), 'unknown') ; LPAD(id, 5, '0') ; FORMAT(amount * quantity, 2) ; GREATEST(amount, 0) ; FIELD(status, 'new', 'paid') ; SEC_TO_TIME(TIME_TO_SEC(placed) DIV 900 * 900)
SELECT id AS id, ?1 AS calculated FROM orders WHERE placed >= STR_TO_DATE('2019-01-01 00:00:00.000000', '%Y-%m-%d %H:%i:%s.%f') ORDER BY calculated DESC, id LIMIT 1000
SELECT ?1 AS calculated, min(weight) AS `MIN(weight)` FROM orders WHERE ?1 IS NOT NULL GROUP BY ?1
