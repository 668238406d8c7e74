# Dates, of each type and from text.
?1 dayofweek(?2), weekday(?2), dayofyear(?2), weekofyear(?2), dayname(?2), monthname(?2) ; to_days(?2), to_seconds(?2), last_day(?2), date(?2), timestamp(?2) ; year(?2), quarter(?2), month(?2), day(?2) ; date_format(?2, '%a %b %c %D %d %e %f %H %h %I %i %j %k %l %M %m %p %r %S %s %T %U %u %V %v %W %w %X %x %Y %y %% %q é\'') ; date_format(?2, ''), date_format(?2, '%') ; extract(YEAR_MONTH FROM ?2), extract(WEEK FROM ?2) ; datediff(?2, '2020-03-01'), timestampdiff(MICROSECOND, '2020-03-01', ?2), timestampdiff(WEEK, ?2, '2020-03-01 12:00:00'), timestampdiff(MONTH, '2024-01-31 23:59:59', ?2), timestampdiff(QUARTER, ?2, '2000-01-31'), timestampdiff(YEAR, ?2, '2025-02-28') ; CAST(?2 AS DATETIME), CAST(?2 AS DATETIME(3)), CAST(?2 AS DATE) ; ?2 + INTERVAL whole HOUR, ?2 - INTERVAL '1:30' MINUTE_SECOND, ?2 + INTERVAL 0 SECOND ; ?2 > '2023-01-01', (date(?2) >= DATE '2020-12-31' AND to_days(?2) > 0) IS TRUE
?2 day ; at_time ; exact ; written ; '2024-12-30' ; '99-1-2 3:4:5'
SELECT id, ?1 FROM edges

?1 day ; at_time ; exact
SELECT id, hour(?1), minute(?1), second(?1), microsecond(?1), time(?1), time_to_sec(?1), CAST(?1 AS TIME), extract(HOUR_SECOND FROM ?1) FROM edges
SELECT id, ?1 * 1, CAST(?1 AS SIGNED), ?1 > 20230101, ?1 < 20240229235959, ?1 > 5, concat(?1), if(?1, 1, 0) FROM edges
SELECT id, ?1 < '9999-12-31 23:59:59', ?1 > '0000-00-00', '1000-01-01' >= ?1, ?1 IN ('9999-12-31', '2023-01-01'), ifnull(?1, 0) FROM edges
SELECT id, adddate(?1, whole), subdate(?1, 31), ?1 - INTERVAL numeral DAY, ?1 - INTERVAL '0-11' YEAR_MONTH, INTERVAL 1 WEEK + ?1, timestampadd(QUARTER, -1, ?1) FROM edges WHERE id <> 1
SELECT id, ?1 + INTERVAL 1.5 SECOND, ?1 - INTERVAL whole MICROSECOND, ?1 + INTERVAL '1.25' SECOND_MICROSECOND, ?1 + INTERVAL '-1 1' DAY_HOUR, ?1 + INTERVAL 1.5 DAY FROM edges
SELECT id, timestamp(?1, '12:00:01'), addtime(timestamp(?1), '1 1:1:1.5'), subtime(timestamp(?1), '00:00:01') FROM edges

?1 0 ; 1 ; 2 ; 3 ; 4 ; 5 ; 6 ; 7
SELECT id, week(day, ?1), yearweek(day, ?1), week(shipped, ?1), yearweek(placed, ?1) FROM orders

?1 '%Y%m%d' ; '%d/%m/%y %T' ; '%M %D, %Y' ; '%a %e %b %Y %r' ; '%Y-%j' ; '%Y %U %w' ; '%Y %u %W' ; '%X%V %a' ; '%x-%v-%w' ; '%c/%e/%Y %l:%i %p' ; '%Y-%m-%dT%H:%i:%s.%f' ; '%H:%i' ; '%r'
SELECT id, str_to_date(date_format(placed, ?1), ?1), str_to_date(date_format(shipped, ?1), ?1) FROM orders

?1 '2024-02-29' ; '2024-2-9 x' ; ' 2024 - 02 - 09' ; '24-02-09' ; '2024-13-01' ; '2024-02' ; '2024/02/09' ; '' ; '0000-00-00' ; '2024-02-09 25' ; '2024-02-09 7'
SELECT str_to_date(?1, '%Y-%m-%d'), str_to_date(?1, '%Y-%m-%d %H:%i'), date(concat(?1, left(body, 0))) FROM edges WHERE id = 1

SELECT id, timestamp(date_format(exact, '%Y-%m-%d %H')), str_to_date(date_format(exact, '%Y-01-%d %H:00'), '%Y-%m-%d %H:%i'), date(concat(date_format(day, '%Y-%m'), '-01')) FROM edges
SELECT id, makedate(2024, whole), makedate(whole * 0 + 99, 366), from_days(whole + 730000), period_add(202311, whole), period_diff(202401, 9912), date(20240229), year(240229) FROM edges
SELECT id, from_unixtime(whole), from_unixtime(price), from_unixtime(whole * 100000, '%Y %j %T'), unix_timestamp(at_time), unix_timestamp(shipped), unix_timestamp('2024-02-29') FROM edges JOIN (SELECT id, shipped FROM orders) o USING (id)
SELECT id, convert_tz(exact, 'Europe/Berlin', 'UTC'), convert_tz(exact, '+05:30', 'America/New_York'), convert_tz(at_time, 'UTC', '-00:45'), convert_tz(at_time, 'UTC', 'Nowhere') FROM edges
SELECT curdate() = date(now()), current_date = utc_date(), time(now()) = curtime(), localtime = now(), unix_timestamp() = unix_timestamp(now())

# TIME.
?1 clock ; sec_to_time(whole * 1234) ; '25:00:01' ; maketime(whole, 5, 7) ; time(at_time)
SELECT id, hour(?1), minute(?1), second(?1), microsecond(?1), time_to_sec(?1), CAST(?1 AS TIME), CAST(?1 AS TIME(1)) FROM edges
SELECT id, time_format(?1, '%H %k %h %i %s %f %p %T'), time_format(?1, '%W'), time(?1) > '9:00:00', time(?1) BETWEEN TIME '00:00:00' AND '12:00' FROM edges
SELECT id, timediff(time(?1), '01:00:00'), addtime(time(?1), '-00:30:00'), time(?1) - INTERVAL 1 MINUTE, CAST(?1 AS TIME) + 0 FROM edges

SELECT id, timediff(shipped, placed), timediff(placed, '10:00:00'), sec_to_time(amount) FROM orders WHERE datediff(shipped, placed) < 30

# Strings.
?1 body ; numeral ; whole ; price ; day
SELECT id, lower(?1), upper(?1), reverse(?1), ltrim(?1), rtrim(?1), trim(?1), ascii(?1), ord(?1), bit_length(?1), length(?1), char_length(?1), quote(?1) FROM edges
SELECT id, md5(?1), sha1(?1), sha2(?1, 256), sha2(?1, 1), crc32(?1), to_base64(repeat(?1, 9)), from_base64(to_base64(?1)), unhex(hex(concat(?1))) FROM edges
SELECT id, instr(?1, '2'), position('a' IN ?1), locate('', ?1), replace(?1, '.', ''), strcmp(?1, 'a.b.c'), find_in_set('', ?1), find_in_set('y', ?1), concat_ws('--', NULL, ?1, '', id), concat_ws(?1, 'a', 'b') FROM edges
SELECT id, trim(LEADING '2' FROM ?1), trim(TRAILING '.c' FROM ?1), trim(BOTH ' ' FROM ?1), trim('x,' FROM ?1), trim(LEADING FROM ?1) FROM edges
SELECT id, ?1 REGEXP '^[0-9]', ?1 NOT RLIKE 'a.', regexp_instr(?1, '[c-e]'), regexp_replace(?1, '([a-z0-9])([.,-])', '\\2\\1'), ?1 LIKE '%2%' FROM edges

?1 whole ; -2 ; 0 ; 1 ; 3 ; 50 ; 1.5 ; '2' ; NULL
SELECT id, left(body, ?1), right(body, ?1), substring(body, ?1), mid(body, 2, ?1), substr(body FROM ?1 FOR 2), repeat(body, ?1), space(?1), elt(?1, 'a', body, 3) FROM edges
SELECT id, lpad(body, ?1, 'é-'), rpad(body, ?1, numeral), insert(body, ?1, 2, 'é'), insert(body, 2, ?1, '_'), locate('a', body, ?1) FROM edges
SELECT id, substring_index(body, ',', ?1), substring_index(body, 'é', ?1), substring_index(body, '.b', ?1), substring_index(body, '', ?1) FROM edges

SELECT id, field(body, 'a.b.c', NULL, ''), field(whole, 7, 2), char(77, whole + 10, NULL USING utf8mb4), hex(whole), bin(whole), oct(whole), conv(whole, 10, 36), conv('fF', 16, 10), unhex('4g') FROM edges
SELECT id, format(price, 0), format(price, 3), format(whole * 1000, 2), format(ratio, 1), inet_ntoa(whole * 65537), inet_aton('10.0.5.9'), inet_aton(body) FROM edges
SELECT 'a' 'b', _utf8mb4'é', X'4142', CONVERT('é' USING utf8mb4), CAST(12 AS CHAR CHARACTER SET utf8mb4), 'a' = 'A' COLLATE utf8mb4_bin, concat(1 < 2, TRUE), "it""s", 'a\nb' REGEXP 'a.b'

# Numbers.
?1 whole ; price ; ratio ; numeral
SELECT id, abs(?1), sign(?1), floor(?1), ceiling(?1), -?1, ?1 + 1, ?1 * 2, ?1 / 4, ?1 / 0, ?1 DIV 2, ?1 % 3, mod(?1, 0), truncate(?1, 1), truncate(?1, -1) FROM edges
SELECT id, sqrt(?1), ln(?1), log(?1), log2(?1), log10(?1), log(2, ?1), exp(least(?1 + 0, 9)), pow(?1, 2), asin(?1), acos(?1), atan(?1), atan(?1, 2), sin(?1), cos(?1), degrees(?1), radians(?1) FROM edges
SELECT id, ?1 = '7', ?1 > 2, ?1 <=> NULL, ?1 IN (7, '12.35', 2.5), ?1 BETWEEN -1 AND 13, NOT ?1, ?1 AND 1, ?1 XOR 1, ?1 IS TRUE, isnull(?1), nullif(?1, 0), greatest(?1 + 0, 1), ifnull(?1, 0) FROM edges
SELECT id, CAST(?1 AS DECIMAL(14, 1)), CAST(?1 AS DECIMAL(12)), CAST(?1 AS DOUBLE), CONVERT(?1, CHAR(2)) FROM edges
SELECT sum(?1), avg(?1), std(?1), stddev(?1), variance(?1), var_samp(?1), count(DISTINCT ?1), min(?1) FROM edges WHERE id <> 5

?1 whole ; price ; CAST(numeral AS SIGNED)
SELECT id, CAST(?1 AS SIGNED), ?1 & 5, ?1 | 8, ?1 ^ 1, ~?1, ?1 << 2, ?1 >> 1, ?1 << 64, bit_count(?1) FROM edges

SELECT id, whole * id * id * id * id * id * id * id * id * id * id * id * id * id * id * id * id * id * id, at_time + INTERVAL id DAY + INTERVAL id DAY + INTERVAL id DAY + INTERVAL id DAY + INTERVAL id DAY + INTERVAL id DAY + INTERVAL id DAY + INTERVAL id DAY + INTERVAL id DAY + INTERVAL id DAY + INTERVAL id DAY + INTERVAL id DAY + INTERVAL id DAY + INTERVAL id DAY, at_time + INTERVAL 1 DAY + INTERVAL 1 DAY + INTERVAL 1 DAY + INTERVAL 1 DAY + INTERVAL 1 DAY + INTERVAL 1 DAY + INTERVAL 1 DAY + INTERVAL 1 DAY + INTERVAL 1 DAY + INTERVAL 1 DAY + INTERVAL 1 DAY + INTERVAL 1 DAY + INTERVAL 1 DAY + INTERVAL 1 DAY + INTERVAL 1 DAY + INTERVAL 1 DAY + INTERVAL 1 DAY + INTERVAL 1 DAY + INTERVAL 1 DAY + INTERVAL 1 DAY + INTERVAL 1 DAY + INTERVAL 1 DAY + INTERVAL 1 DAY + INTERVAL 1 DAY + INTERVAL 1 DAY FROM edges
SELECT id, round(price), round(price, 1), round(price, -2), round(whole, -1), round(whole / 8, 2), pi(), cot(id), 1 + '1', '3x' * '2', 'a' = 0, '1.0' = 1, '1.0' = '1' FROM edges

# JSON.
?1 '$.b' ; '$.b.c' ; '$."b"' ; '$.d[1]' ; '$.d[2]' ; '$.d[*]' ; '$[1]' ; '$[2].a' ; '$.none'
SELECT id, json_extract(doc, ?1), json_unquote(json_extract(doc, ?1)), json_type(json_extract(doc, ?1)), json_contains_path(doc, 'one', ?1, '$.z'), json_extract(doc, '$.z', '$.a', ?1) FROM edges

?1 '$' ; '$.a' ; '$.b' ; '$.d' ; '$.b.c'
SELECT id, json_value(doc, ?1), json_length(doc, ?1), json_keys(doc, ?1), json_extract(doc, ?1) = 'x,y: z', json_extract(doc, ?1) = 12 FROM edges

SELECT id, json_valid(doc), json_type(doc), json_length(doc), json_keys(doc), json_quote(doc), json_unquote(doc), json_array(), json_array(whole, body, NULL, price, day, TRUE), json_object('a', json_extract(doc, '$.d'), id, body) FROM edges

# Aggregates and clauses.
?1 group_concat(status ORDER BY id) ; group_concat(DISTINCT status) ; group_concat(id, ':', quantity ORDER BY day DESC, amount, id SEPARATOR '') ; group_concat(DISTINCT rush, status ORDER BY 2 DESC, 1) ; group_concat(day ORDER BY 1) ; bit_and(quantity), bit_or(quantity), bit_xor(quantity) ; json_length(json_arrayagg(status)), json_extract(json_objectagg(id, amount), '$."99"')
SELECT ?1 FROM orders
SELECT ?1 FROM orders WHERE id < 0
SELECT customer, ?1 FROM orders GROUP BY customer

SELECT name, (SELECT group_concat(id ORDER BY id DESC) FROM orders WHERE customer = customers.id) FROM customers
SELECT segment, country, sum(amount), count(*) FROM orders JOIN customers ON customer = customers.id GROUP BY segment, country WITH ROLLUP
SELECT date_format(placed, '%Y') AS y, quarter(placed) q, sum(quantity) total FROM orders GROUP BY y, q WITH ROLLUP HAVING total > 9
SELECT SQL_NO_CACHE DISTINCTROW status FROM orders USE INDEX () /*!40001 WHERE id > 30 */
SELECT o.id, datediff(o.placed, c.joined), date_format(greatest(o.placed, c.joined), '%M %Y'), concat_ws(' ', c.country, o.status), str_to_date(concat(year(c.joined), '-', month(o.day), '-28'), '%Y-%m-%d') FROM orders o RIGHT JOIN customers c ON c.id = o.customer
SELECT a.id, b.id FROM edges a JOIN orders b ON a.numeral = b.quantity OR date(a.written) = b.day
