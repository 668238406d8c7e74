CREATE TABLE n (id INT PRIMARY KEY, g INT, a INT, u BIGINT UNSIGNED, d DECIMAL(10, 2), w DECIMAL(30, 8), f DOUBLE, s VARCHAR(30))
INSERT INTO n VALUES (1, 1, 1, 1, 1, 123456789012345.12345678, 2.5, '-1'), (2, 1, 1, 18446744073709551615, -7.77, -0.00000001, 3.5, '12abc'), (3, 1, 2, 0, 99999999.99, 3, -2.5, '18446744073709551615'), (4, 2, -7, NULL, 0, NULL, 0.125, NULL), (5, 2, 0, 7, NULL, 0, NULL, '')

# A quotient shows four more digits than its dividend, and computes with still more.
SELECT 1 / 3, 1 / 3 * 3, FLOOR(1 / 3 * 3), 1 / 3 = 0.3333, ROUND(2 / 3, 12), ROUND(2.0 / 3.0, 20), CAST(1 / 3 AS DECIMAL(20, 15)), 1 / 3 * 1e0, CONCAT(1 / 3), 1 / 3 / 3, 1 / 0, NULL / 2, 5 / 2 / 0.5, TRUE / 3

?1 a / 3, d / 3, a / d, d / a, u / 7, w / 7, d / 0.07 ; a / 3 * 1000000, d / 7 * 100, a / 3 + d / 7, (a / 3) * (d / 7), a / 3 / 7, 1 / (a / 3) ; IFNULL(a / d, 0) * 1000000, -(a / 3) * 1000000, ABS(a / 3) * 1000000, CASE WHEN a > 0 THEN a / 3 ELSE 0 END * 1000000, GREATEST(a / 3, 0) * 1000000 ; ROUND(d / 7, 2), ROUND(a / 3, 7), TRUNCATE(a / 3 * 2, 4), CEIL(a / 3), FORMAT(a / 3, 8), a / 3 DIV 0.00001, a / 3 % 1 * 1000000, a / 3 = 0.3333, a / 3 + f ; ROUND(a, 2), ROUND(d, 4), ROUND(d, -1), TRUNCATE(d, 4), ROUND(f), ROUND(f, 2) * 1e0, ROUND(f * 10, -1), CAST(f AS SIGNED) ; CAST(a AS UNSIGNED), CAST(u AS SIGNED), CAST(d AS UNSIGNED), CAST(s AS UNSIGNED), CAST(LEFT(s, 5) AS INT), CAST(f AS UNSIGNED)
SELECT id, ?1 FROM n
SELECT n.id, ?1 FROM n JOIN (SELECT id AS other FROM n ORDER BY id LIMIT 9) AS o ON other = id

SELECT AVG(a), AVG(d), AVG(u), AVG(a) * 1000000, SUM(a / 3) * 1000000, AVG(a / 3), SUM(d) / SUM(a) * 100, AVG(DISTINCT a) FROM n
SELECT g, AVG(a), AVG(d), AVG(a) * 1000000, SUM(a / 3) * 1000000, AVG(a / 3), ROUND(AVG(a), 6), ROUND(100 * SUM(a) / COUNT(*), 2) FROM n GROUP BY g HAVING AVG(a) > -9
SELECT id, AVG(a) OVER (ORDER BY id), d / SUM(d) OVER () * 100 FROM n
SELECT id FROM n WHERE a / 3 > 0.3333 OR d < 1 / 3
SET div_precision_increment = 9
SELECT a / 3, AVG(d) FROM n GROUP BY a
SET div_precision_increment = 4

# A column stores the digits that a quotient does not show.
CREATE TABLE ratios (id INT PRIMARY KEY, exact DECIMAL(12, 8), approximate DOUBLE, written VARCHAR(20), third DOUBLE AS (id / 3) STORED)
INSERT INTO ratios (id, exact, approximate, written) VALUES (1, 1 / 3, 1 / 3, 1 / 3)
INSERT INTO ratios (id, exact, approximate, written) SELECT id, a / 3 AS e, a / 7, a / 3 FROM n WHERE id IN (2, 3)
UPDATE ratios SET exact = id / 7 WHERE id = 3
SELECT * FROM ratios

# Bytes and dates as numbers
SELECT 0x41, 0x41 + 0, b'1000001', b'11' + 0, 0b11 * 2, 0x41 = 65, 0x41 = 'a', x'41' = 'A', CAST(0x41 AS UNSIGNED), 0xFF & 5, HEX(0x0A), CONCAT(0x41, 'b'), _binary 'a' = 'A', LENGTH(x'C3A4')
SELECT id FROM n WHERE a = 0x02 OR a IN (b'1') OR u & 0x04
SELECT DATE '2024-01-31' + 1, DATE '2024-03-01' - DATE '2024-02-01', TIMESTAMP '2024-01-31 23:59:59' + 1
SELECT CAST('-0:0:1.5' AS TIME(2)) + 0, CAST(SEC_TO_TIME(id * 3601) AS TIME) / 2, IF(id > 1, SEC_TO_TIME(id), NULL) * 2 FROM n

# Chance
SELECT COUNT(DISTINCT r), MIN(r) >= 0, MAX(r) < 1, SUM(r = other) FROM (SELECT RAND() AS r, RAND() AS other FROM n LIMIT 9) AS drawn
SELECT COUNT(*) FROM (SELECT id FROM n ORDER BY RAND() LIMIT 3) AS drawn
CREATE TABLE tokens (id INT PRIMARY KEY, token CHAR(36) DEFAULT (UUID()), r DOUBLE)
INSERT INTO tokens (id, r) VALUES (1, RAND()), (2, RAND()), (3, RAND())
INSERT INTO tokens VALUES (4, UUID(), 0), (5, UUID(), 0)
SELECT COUNT(DISTINCT token), MIN(LENGTH(token)), COUNT(DISTINCT r) FROM tokens
UPDATE tokens SET token = UUID(), r = RAND() WHERE id > 1
SELECT COUNT(DISTINCT token), COUNT(DISTINCT r) FROM tokens
