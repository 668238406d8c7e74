SET time_zone = 'Europe/Berlin'

?1 placed ; shipped
?2 60 ; 3600 ; 604800
SELECT UNIX_TIMESTAMP(?1) DIV ?2 * ?2 AS "time", avg(amount) AS "amount" FROM orders WHERE ?1 BETWEEN FROM_UNIXTIME(1577836800) AND FROM_UNIXTIME(1735689599) GROUP BY 1 ORDER BY UNIX_TIMESTAMP(?1) DIV ?2 * ?2
SELECT UNIX_TIMESTAMP(?1) DIV ?2 * ?2 AS "time", status AS metric, count(id) FROM orders WHERE ?1 >= FROM_UNIXTIME(1711843200) GROUP BY 1, 2 ORDER BY time, metric
SELECT UNIX_TIMESTAMP(?1) as time_sec, weight as value, CONCAT('order ', id) as metric FROM orders WHERE ?1 < FROM_UNIXTIME(1609459200) ORDER BY ?1 ASC
SELECT CAST(CAST(UNIX_TIMESTAMP(?1)/(?2) as signed)*?2 as signed) AS time, max(quantity) FROM orders WHERE id % 7 = 1 GROUP BY 1 ORDER BY 1
SELECT name AS __text, id AS __value FROM customers WHERE segment IN ('food','retail') AND id IN ('1','2','5')

SET time_zone = '+00:00'

?1 placed ; shipped
?2 60 ; 3600 ; 604800
SELECT UNIX_TIMESTAMP(?1) DIV ?2 * ?2 AS "time", avg(amount) AS "amount" FROM orders WHERE ?1 BETWEEN FROM_UNIXTIME(1577836800) AND FROM_UNIXTIME(1735689599) GROUP BY 1 ORDER BY UNIX_TIMESTAMP(?1) DIV ?2 * ?2
SELECT UNIX_TIMESTAMP(?1) DIV ?2 * ?2 AS "time", status AS metric, count(id) FROM orders WHERE ?1 >= FROM_UNIXTIME(1711843200) GROUP BY 1, 2 ORDER BY time, metric
SELECT UNIX_TIMESTAMP(?1) as time_sec, weight as value, CONCAT('order ', id) as metric FROM orders WHERE ?1 < FROM_UNIXTIME(1609459200) ORDER BY ?1 ASC
SELECT CAST(CAST(UNIX_TIMESTAMP(?1)/(?2) as signed)*?2 as signed) AS time, max(quantity) FROM orders WHERE id % 7 = 1 GROUP BY 1 ORDER BY 1
SELECT name AS __text, id AS __value FROM customers WHERE segment IN ('food','retail') AND id IN ('1','2','5')
