# Dates cut down to a unit, and their parts.
?1 ADDDATE(DATE_FORMAT(?2, '%Y-01-01 00:00:00'), INTERVAL 0 SECOND) ; ADDDATE(CONCAT(DATE_FORMAT(?2, '%Y-'), (3*(QUARTER(?2)-1)+1), '-01 00:00:00'), INTERVAL 0 SECOND) ; ADDDATE(DATE_FORMAT(?2, '%Y-%m-01 00:00:00'), INTERVAL 0 SECOND) ; ADDDATE(DATE_FORMAT(FROM_DAYS(TO_DAYS(?2) - (DAYOFWEEK(?2) - 1)), '%Y-%m-%d 00:00:00'), INTERVAL 0 SECOND) ; FROM_DAYS(TO_DAYS(?2) - ((7 + DAYOFWEEK(?2) - 2) % 7)) ; ADDDATE(DATE_FORMAT(?2, '%Y-%m-%d %H:00:00'), INTERVAL 0 SECOND) ; ADDDATE(DATE_FORMAT(?2, '%Y-%m-%d %H:%i:00'), INTERVAL 0 SECOND) ; FLOOR((7 + DAYOFYEAR(?2) - 1 + DAYOFWEEK(DATE_FORMAT(?2, '%Y-01-01')) - 1) / 7) ; YEAR(?2) ; QUARTER(?2) ; ((YEAR(?2) * 100) + MONTH(?2)) ; (((YEAR(?2) * 10000) + (MONTH(?2) * 100)) + DAYOFMONTH(?2)) ; DAYOFWEEK(?2) ; HOUR(?2) ; DATE(?2) ; (TO_DAYS(?2) - 693961) ; MONTHNAME(?2)
?2 `orders`.`day` ; `orders`.`placed` ; `orders`.`shipped`
SELECT ?1 AS `t_ok`, SUM(`orders`.`amount`) AS `sum_amount_ok` FROM `orders` GROUP BY 1

# Filters.
?1 (`orders`.`placed` >= TIMESTAMP('2020-01-01 00:00:00')) AND (`orders`.`placed` < TIMESTAMP('2024-03-31 00:00:00')) ; `orders`.`day` = DATE('2020-12-31') ; ADDDATE(DATE_FORMAT(`orders`.`day`, '%Y-01-01 00:00:00'), INTERVAL 0 SECOND) = TIMESTAMP('2024-01-01 00:00:00') ; YEAR(`orders`.`day`) IN (2020, 2021) OR ISNULL(YEAR(`orders`.`day`)) ; NOT ISNULL(`orders`.`status`) ; LOCATE('aid', LOWER(`orders`.`status`)) > 0 ; LEFT(`orders`.`status`, LENGTH('p')) = 'p' ; RIGHT(RTRIM(`orders`.`status`), CHAR_LENGTH('back')) = 'back' ; (CASE WHEN `orders`.`status` IN ('new', 'paid') THEN 0 ELSE 1 END) <> 0 ; `orders`.`amount` >= 99.999999999999005 AND `orders`.`amount` <= 500.00000000000497 ; `orders`.`rush` ; 1 = 0
SELECT COUNT(1) AS `cnt`, MIN(`orders`.`day`) AS `lo`, MAX(`orders`.`shipped`) AS `hi` FROM `orders` WHERE (?1) HAVING (COUNT(1) > 0)
SELECT `orders`.`status` AS `status`, AVG(`orders`.`quantity`) AS `avg_ok`, `orders`.`rush` AS `rush` FROM `orders` WHERE (?1) GROUP BY 1, 3

# Measures.
?1 COUNT(DISTINCT `orders`.`status`) ; AVG(`orders`.`amount`) ; STD(`orders`.`amount`) ; (CASE WHEN COUNT(`orders`.`weight`) > 1 THEN STD(`orders`.`weight`) * SQRT(COUNT(`orders`.`weight`) / (COUNT(`orders`.`weight`) - 1e0)) ELSE NULL END) ; POWER(STD(`orders`.`weight`), 2) ; VARIANCE(`orders`.`quantity`) ; SUM(`orders`.`amount`) / NULLIF(SUM(`orders`.`quantity`), 0) ; SUM(IF(`orders`.`rush`, `orders`.`amount`, 0)) ; SUM(1) ; MAX(IFNULL(`orders`.`status`, 'none')) ; AVG(TO_DAYS(`orders`.`shipped`) - TO_DAYS(`orders`.`placed`)) ; MAX((TO_DAYS(`orders`.`shipped`) - TO_DAYS(`orders`.`placed`)) * 86400 + (TIME_TO_SEC(`orders`.`shipped`) - TIME_TO_SEC(`orders`.`placed`))) ; SUM(TRUNCATE(`orders`.`amount`, 0)) ; SUM(ROUND(`orders`.`amount` * 1.19, 2))
SELECT `customers`.`segment` AS `segment`, ?1 AS `usr_ok` FROM `orders` LEFT JOIN `customers` ON (`orders`.`customer` = `customers`.`id`) GROUP BY 1

# Top N, levels of detail, bins and custom SQL.
?1 (`orders`.`status` <=> `t0`.`status`) ; ((`orders`.`status` = `t0`.`status`) OR ((`orders`.`status` IS NULL) AND (`t0`.`status` IS NULL)))
SELECT `orders`.`status`, SUM(`orders`.`quantity`) FROM `orders` INNER JOIN (SELECT `orders`.`status` AS `status`, COUNT(1) AS `$__alias__0` FROM `orders` GROUP BY 1 ORDER BY 2 DESC, 1 ASC LIMIT 4) `t0` ON ?1 GROUP BY 1
SELECT YEAR(`t0`.`__measure__0`) AS `cohort`, COUNT(DISTINCT `orders`.`customer`) FROM `orders` INNER JOIN (SELECT `orders`.`status` AS `status`, MIN(`orders`.`placed`) AS `__measure__0` FROM `orders` GROUP BY 1) `t0` ON ?1 GROUP BY 1
SELECT FLOOR(`orders`.`amount` / 50) AS `bin`, COUNT(`orders`.`amount`) FROM `orders` GROUP BY 1
SELECT `Custom SQL Query`.`country`, SUM(`Custom SQL Query`.`amount`) FROM (select c.country, o.amount from orders o, customers c where o.customer = c.id) `Custom SQL Query` GROUP BY 1 ORDER BY 1 ASC
SELECT SUBSTRING(`customers`.`name`, 1, 1024) AS `name`, TRIM(SUBSTRING_INDEX(SUBSTRING_INDEX(`customers`.`name`, ' ', 2), ' ', -1)) FROM `customers` ORDER BY 1 LIMIT 1000
SELECT `orders`.`id`, DATE_ADD(`orders`.`placed`, INTERVAL FLOOR(`orders`.`weight` / 7) DAY), ADDDATE(`orders`.`day`, INTERVAL (3 * `orders`.`quantity`) MONTH) FROM `orders`
SELECT 1 AS `subcol` FROM (SELECT 1 AS `subcol`) `subquery` GROUP BY 1

# Calculated fields.
?1 (CASE WHEN ISNULL(`orders`.`status`) THEN NULL ELSE CONCAT(UPPER(LEFT(`orders`.`status`, 1)), LOWER(SUBSTRING(`orders`.`status`, 2))) END) ; (YEAR(`orders`.`shipped`) - YEAR(`orders`.`day`)) * 12 + (MONTH(`orders`.`shipped`) - MONTH(`orders`.`day`)) ; FLOOR(((TO_DAYS(`orders`.`shipped`) - DAYOFWEEK(`orders`.`shipped`)) - (TO_DAYS(`orders`.`placed`) - DAYOFWEEK(`orders`.`placed`))) / 7) ; (CASE WHEN `orders`.`quantity` = 0 THEN NULL ELSE `orders`.`weight` / `orders`.`quantity` END) ; SIGN(`orders`.`amount`) * (ABS(`orders`.`amount`) % 7) ; IF(`orders`.`weight` > 0, LN(`orders`.`weight`), NULL) ; CONCAT(`orders`.`day`) ; NOT ISNULL(TIMESTAMP(`orders`.`status`)) ; FROM_DAYS(FLOOR(`orders`.`weight`) + 738000) ; STR_TO_DATE(CONCAT('2020-', `orders`.`quantity` + 1, '-15'), '%Y-%m-%d')
SELECT ?1 AS `calculation_1`, COUNT(1) AS `cnt_ok` FROM `orders` GROUP BY 1
SELECT MIN(?1) AS `TEMP(attr)(0)`, MAX(?1) AS `TEMP(attr)(1)` FROM `orders` HAVING (COUNT(1) > 0)
