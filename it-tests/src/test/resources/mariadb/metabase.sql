# Buckets of time.
?1 STR_TO_DATE(DATE_FORMAT(CAST(?2 AS datetime), '%Y-%m-%d %H:%i'), '%Y-%m-%d %H:%i') ; STR_TO_DATE(DATE_FORMAT(?2, '%Y-%m-%d %H'), '%Y-%m-%d %H') ; DATE(?2) ; CAST(STR_TO_DATE(CONCAT(YEARWEEK(?2), ' Sunday'), '%X%V %W') AS datetime) ; STR_TO_DATE(CONCAT(YEARWEEK(?2, 3), ' Monday'), '%x%v %W') ; DATE_ADD(STR_TO_DATE(CONCAT(YEARWEEK(DATE_ADD(?2, INTERVAL -1 day)), ' Sunday'), '%X%V %W'), INTERVAL 1 day) ; STR_TO_DATE(CONCAT(DATE_FORMAT(?2, '%Y-%m'), '-01'), '%Y-%m-%d') ; STR_TO_DATE(CONCAT(YEAR(?2), '-', ((QUARTER(?2) * 3) - 2), '-01'), '%Y-%m-%d') ; CAST(MAKEDATE(YEAR(?2), 1) AS datetime) ; WEEK(?2, 3) ; COALESCE(NULLIF((DAYOFWEEK(?2) + 6) % 7, 0), 7) ; DAYOFYEAR(?2) ; MINUTE(?2) ; CEIL(DAYOFYEAR(STR_TO_DATE(CONCAT(YEARWEEK(?2), ' Sunday'), '%X%V %W')) / 7.0)
?2 `orders`.`day` ; `orders`.`placed` ; `orders`.`shipped`
SELECT ?1 AS `bucket`, COUNT(*) AS `count` FROM `orders` GROUP BY ?1 ORDER BY ?1 ASC

# Custom columns.
?1 TIMESTAMPDIFF(month, DATE(`orders`.`placed`), DATE(`orders`.`shipped`)) ; TIMESTAMPDIFF(second, `orders`.`placed`, `orders`.`shipped`) ; DATEDIFF(`orders`.`shipped`, `orders`.`day`) ; CONVERT_TZ(`orders`.`placed`, 'UTC', 'Europe/Berlin') ; CONVERT_TZ(`orders`.`shipped`, @@session.time_zone, '-08:00') ; FROM_UNIXTIME(`orders`.`quantity` * 100000000) ; SUBSTRING_INDEX(`orders`.`status`, ' ', 1) ; NULLIF(REGEXP_SUBSTR(`orders`.`status`, '[a-e]+'), '') ; CHAR_LENGTH(`orders`.`status`) ; CONCAT(`orders`.`status`, '-', `orders`.`quantity`, '-', `orders`.`amount`) ; REPLACE(UPPER(`orders`.`status`), 'A', 'ä') ; CAST(`orders`.`amount` AS SIGNED) ; CAST(`orders`.`placed` AS CHAR) ; JSON_UNQUOTE(JSON_EXTRACT(`orders`.`details`, '$."via"')) ; CONVERT(JSON_UNQUOTE(JSON_EXTRACT(`orders`.`details`, '$."items"')), UNSIGNED) ; JSON_EXTRACT(`orders`.`details`, '$.items') + 0.0 ; `orders`.`amount` / NULLIF(`orders`.`quantity`, 0) ; FLOOR((`orders`.`amount` - -25.0) / 12.5) * 12.5 + -25.0 ; CASE WHEN `orders`.`amount` > 300 THEN 'big' WHEN `orders`.`rush` = TRUE THEN 'rush' END ; LOG(10, `orders`.`weight`) ; `orders`.`quantity` > 5
SELECT `source`.`custom` AS `custom`, COUNT(*) AS `count` FROM (SELECT `orders`.`id` AS `id`, ?1 AS `custom` FROM `orders`) AS `source` GROUP BY `source`.`custom` ORDER BY `source`.`custom` ASC

# Filters.
?1 LOWER(`orders`.`status`) LIKE '%pa%' ; `orders`.`status` LIKE BINARY 'P%' ; (`orders`.`status` IS NULL) OR (`orders`.`status` = '') ; (`orders`.`status` <> 'paid') OR (`orders`.`status` IS NULL) ; `orders`.`placed` >= DATE(DATE_ADD(NOW(6), INTERVAL -30 year)) AND `orders`.`placed` < DATE(NOW(6)) ; `orders`.`placed` < STR_TO_DATE(CONCAT(DATE_FORMAT(DATE_ADD(NOW(6), INTERVAL -1 month), '%Y-%m'), '-01'), '%Y-%m-%d') ; `orders`.`placed` >= convert_tz('2020-02-29 00:00:00.000', 'America/New_York', @@session.time_zone) ; `orders`.`day` BETWEEN date '2020-01-01' AND date '2021-01-03' ; `orders`.`shipped` < timestamp '2021-01-01 00:00:00.000' ; JSON_EXTRACT(`orders`.`details`, '$.via') = 'web' ; 1 <> 1
SELECT SUM(`orders`.`amount`) AS `sum`, STDDEV_POP(`orders`.`quantity`) AS `stddev`, SUM(CASE WHEN `orders`.`rush` THEN 1 ELSE 0.0 END) / COUNT(*) AS `share` FROM `orders` WHERE ?1

SELECT TRUE AS `_` FROM `orders` WHERE 1 <> 1 LIMIT 0
SELECT TIME_FORMAT(TIMEDIFF(NOW(), CONVERT_TZ(NOW(), @@GLOBAL.time_zone, '+00:00')), '%H:%i') AS 'offset'
SELECT `Customers`.`country` AS `Customers__country`, COUNT(DISTINCT `orders`.`customer`) AS `count` FROM `orders` LEFT JOIN `customers` AS `Customers` ON `orders`.`customer` = `Customers`.`id` GROUP BY `Customers`.`country` ORDER BY `count` DESC, `Customers`.`country` ASC
SELECT `source`.`y`, SUM(SUM(`source`.`amount`)) OVER (ORDER BY `source`.`y` ASC ROWS UNBOUNDED PRECEDING) AS `sum` FROM (SELECT MAKEDATE(YEAR(`placed`), 1) AS `y`, `amount` FROM `orders`) AS `source` GROUP BY `source`.`y` ORDER BY `source`.`y` ASC

# A drill into one bucket.
?1 STR_TO_DATE(CONCAT(DATE_FORMAT(?2, '%Y-%m'), '-01'), '%Y-%m-%d') = '2024-03-01' ; DATE(?2) = date '2020-12-31' ; HOUR(?2) = 0 ; MAKEDATE(YEAR(?2), 1) IN (date '2016-01-01', date '2023-01-01') ; DAYOFWEEK(?2) <> 1 OR ?2 IS NULL
?2 `orders`.`day` ; `orders`.`placed` ; `orders`.`shipped`
SELECT `orders`.`id` AS `id`, SUBSTRING(`orders`.`status`, 1, 1234) AS `substring1` FROM `orders` WHERE ?1 LIMIT 2000
