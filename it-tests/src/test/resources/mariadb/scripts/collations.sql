# A group's spelling is any of its rows', so the queries show a group by its ids.
CREATE TABLE words (id INT PRIMARY KEY, g VARCHAR(20), u VARCHAR(20) COLLATE utf8mb4_unicode_ci, w VARCHAR(20) COLLATE utf8mb4_unicode_520_ci, b VARCHAR(20) COLLATE utf8mb4_bin, n VARCHAR(20) COLLATE utf8mb4_nopad_bin, r VARBINARY(40), l VARCHAR(20) CHARSET latin1)
INSERT INTO words (id, g) VALUES (1, 'berlin'), (2, 'Berlin'), (3, 'BERLIN '), (4, 'Bérlin'), (5, 'straße'), (6, 'strasse'), (7, 'strase'), (8, ''), (9, ' '), (10, NULL), (11, 'a\t'), (12, 'a'), (13, 'a b'), (14, '_x'), (15, '10'), (16, '10 '), (17, 'Æon'), (18, 'aeon'), (19, 'Zebra'), (20, 'Ärger'), (21, 'arger'), (22, '50%'), (23, 'åland')
UPDATE words SET l = g
INSERT INTO words (id, g) VALUES (24, '😀'), (25, '😁'), (26, 'Москва'), (27, 'МОСКВА'), (28, '東京'), (29, 'ＡＢ'), (30, 'ab')
UPDATE words SET u = g, w = g, b = g, n = g, r = g

?1 g ; u ; w ; b ; n ; r ; l
SELECT id FROM words ORDER BY ?1, id
SELECT id FROM words ORDER BY ?1 DESC, id LIMIT 7
SELECT MIN(id), COUNT(*) FROM words GROUP BY ?1
SELECT MIN(id), COUNT(*) FROM words GROUP BY ?1, id > 3 WITH ROLLUP
SELECT COUNT(DISTINCT ?1), COUNT(DISTINCT ?1, id > 2), COUNT(DISTINCT BINARY ?1) FROM words
SELECT COUNT(*) FROM (SELECT DISTINCT ?1 FROM words) d
SELECT COUNT(*) FROM (SELECT ?1 FROM words WHERE id < 3 UNION SELECT ?1 FROM words WHERE id > 2) d
SELECT COUNT(*) FROM (SELECT ?1 FROM words WHERE id % 2 = 0 INTERSECT SELECT ?1 FROM words WHERE id % 2 = 1) d
SELECT COUNT(*) FROM (SELECT ?1 FROM words EXCEPT ALL SELECT ?1 FROM words WHERE id % 2 = 1) d
SELECT a.id, z.id FROM words a JOIN words z ON a.?1 = z.?1 AND a.id < z.id
SELECT id FROM words WHERE ?1 IN (SELECT ?1 FROM words WHERE id IN (1, 5, 9, 20))
SELECT id FROM words a WHERE NOT EXISTS (SELECT 1 FROM words z WHERE z.?1 = a.?1 AND z.id < a.id)
SELECT id, DENSE_RANK() OVER (ORDER BY ?1), COUNT(*) OVER (PARTITION BY ?1) FROM words
SELECT HEX(MIN(?1)), HEX(MAX(?1)) FROM words WHERE id IN (12, 14, 19, 20, 1)
SELECT GROUP_CONCAT(id ORDER BY ?1, id), CHAR_LENGTH(GROUP_CONCAT(DISTINCT ?1)) FROM words WHERE id IN (1, 2, 12, 14, 19, 23)
SELECT id, ?1 = 'berlin', ?1 <> 'strasse', ?1 <=> '10', ?1 < 'b', ?1 >= 'a', ?1 BETWEEN 'A' AND 'C', ?1 IN ('ZEBRA', '', 'aeon') FROM words
SELECT id, ?1 LIKE 'ber%', ?1 LIKE '%LIN', ?1 LIKE '%0|%' ESCAPE '|', ?1 LIKE '\_X', ?1 LIKE '1_', ?1 LIKE 'ar%' FROM words
SELECT id, ?1 REGEXP '^ber', STRCMP(?1, 'BERLIN'), FIELD(?1, 'zebra', 'A'), NULLIF(?1, 'A') IS NULL, CASE ?1 WHEN 'zebra' THEN 1 ELSE 0 END FROM words
SELECT id, LOCATE('LIN', ?1), INSTR(?1, 'E'), FIND_IN_SET(?1, 'x,zebra,A') FROM words WHERE id IN (1, 2, 3, 12, 19)
SELECT id, LENGTH(?1), CHAR_LENGTH(?1), HEX(LEFT(?1, 2)), HEX(UPPER(?1)), HEX(REVERSE(?1)) FROM words WHERE id IN (1, 4, 20)
SELECT id FROM words WHERE CONCAT(?1, 'X') = 'berlinx' OR COALESCE(?1, 'None') = 'none' OR SUBSTRING(?1, 2, 3) = 'EBR'
SELECT COLLATION(?1), CHARSET(?1), COLLATION(CONCAT(?1, 1)), COLLATION(CAST(?1 AS CHAR)), COLLATION(MD5(?1)) FROM words WHERE id = 1
SELECT id FROM (SELECT id, MAX(?1) AS most FROM words GROUP BY id) d WHERE most = 'ZEBRA'
SELECT id FROM words WHERE (SELECT ?1 FROM words WHERE id = 19) = 'zebra' AND id < 3

SELECT id FROM words WHERE g = 'Berlin' COLLATE utf8mb4_bin
SELECT id FROM words WHERE b COLLATE utf8mb4_unicode_ci = 'strasse'
SELECT id FROM words WHERE BINARY g = 'berlin' OR g = BINARY 'a' OR CAST(g AS BINARY) = '10'
SELECT id FROM words WHERE CONVERT(r USING utf8mb4) = 'BERLIN'
SELECT id FROM words WHERE g LIKE BINARY 'Ber%'
SELECT id FROM words ORDER BY b COLLATE utf8mb4_general_ci DESC, id
SELECT COUNT(*) FROM words GROUP BY g COLLATE utf8mb4_bin
SELECT a.id, z.id FROM words a JOIN words z ON a.g = z.b
SELECT a.id, z.id FROM words a JOIN words z ON a.l = z.u
SELECT id FROM words WHERE g = u
SELECT id FROM words WHERE g LIKE CONCAT(LEFT(g, 1), 'ERLI_')
SELECT 'a' = 'A', 'a' = 'a ', 'a' < 'B', 'a' LIKE 'A', 'a' = 'A' COLLATE utf8mb4_bin, UPPER('a' COLLATE utf8mb4_bin) = 'a', UNHEX('61') = 'A', GREATEST('a', 'B'), HEX(CAST('a' AS BINARY(2)))
SELECT k, COUNT(*) FROM (SELECT CASE WHEN id < 5 THEN 'low' WHEN id < 9 THEN 'Mid' ELSE 'high' END AS k FROM words) d GROUP BY k ORDER BY k
SELECT COUNT(*) FROM (SELECT 'a' UNION SELECT 'A' UNION SELECT 'b') d
WITH RECURSIVE chain AS (SELECT g, 1 AS step FROM words WHERE id < 3 UNION SELECT g, step + 1 FROM chain WHERE step < 3 AND g = 'BERLIN') SELECT COUNT(*) FROM chain
CREATE VIEW capitals AS SELECT id, UPPER(g) AS name FROM words
SELECT id FROM capitals WHERE name = 'berlin'
UPDATE words SET n = 'found' WHERE g = 'STRASE' OR u LIKE 'мо%'
DELETE FROM words WHERE g IN ('BERLIN', 'ab')
SELECT id, n FROM words

CREATE TABLE kinds (id INT PRIMARY KEY, at TIME, fine TIME(3), tags SET('red','green','blue'), size ENUM('small','Medium','large'), bits BIT(10), code INT(5) ZEROFILL, price FLOAT(7,2), born YEAR, doc JSON, raw BINARY(3))
INSERT INTO kinds VALUES (1, '100:00:00', '00:00:01.500', 'red,blue', 'large', 5, 42, 1.5, 2024, '{"a": [1, "X"]}', 'ab'), (2, '-02:30:00', '-00:00:01.250', 'green', 'small', 600, 123456, 2, 1999, '"x"', 'abc'), (3, '20:15:05', '10:00:00.000', 'red', 'Medium', 0, 0, 0.25, 0, '[]', 'a'), (4, NULL, NULL, '', NULL, NULL, NULL, NULL, NULL, NULL, NULL), (5, '-10:00:00', '09:00:00.001', 'blue', 'large', 1023, 7, 9, 2155, 'null', 'ABC')
SELECT at, fine, tags, size, code, price, doc, HEX(raw), bits + 0, HEX(bits), born + 0 FROM kinds
SELECT id FROM kinds ORDER BY at
SELECT id FROM kinds ORDER BY tags DESC
SELECT id FROM kinds ORDER BY size, id
SELECT MIN(at), MAX(at), MAX(fine), MIN(size), MAX(size), MAX(tags), SUM(TIME_TO_SEC(at)), SUM(at), SEC_TO_TIME(SUM(TIME_TO_SEC(fine))) FROM kinds
SELECT id, at > '9:00', at = '20:15:05', at < fine, at BETWEEN '-03:00:00' AND '21:00:00', HOUR(at), ADDTIME(at, fine), TIMEDIFF(at, '01:00:00'), at + 0, TIME_FORMAT(at, '%H.%i') FROM kinds
SELECT id FROM (SELECT id, SEC_TO_TIME(id * 90000) AS spent FROM kinds) d WHERE spent > '49:00:00' ORDER BY spent DESC
SELECT id, tags + 0, tags = 'RED,blue', tags & 4, tags = 2, FIND_IN_SET('Blue', tags), tags LIKE '%GREEN%', CAST(tags AS UNSIGNED) FROM kinds
SELECT id, size = 'medium', size = 2, size + 0, size IN ('LARGE', 'none'), size > 'M', size LIKE 'S%', size <> 'Small ' FROM kinds
SELECT id, raw = 'ab', raw = 'abc', bits = 5, bits > 100 FROM kinds
SELECT id, JSON_OBJECT('doc', doc), JSON_UNQUOTE(JSON_EXTRACT(doc, '$.a[1]')) = 'x' FROM kinds
SELECT JSON_ARRAY(inner_doc) FROM (SELECT JSON_OBJECT('id', id) AS inner_doc FROM kinds) d

# What depends on a grouped key.
CREATE TABLE shops (id INT PRIMARY KEY, code CHAR(2) NOT NULL UNIQUE, name VARCHAR(9), region INT)
CREATE TABLE regions (id INT PRIMARY KEY, name VARCHAR(9))
CREATE TABLE sales (shop INT, amount INT)
INSERT INTO shops VALUES (1, 'aa', 'North', 1), (2, 'bb', 'South', 2), (3, 'cc', NULL, 9)
INSERT INTO regions VALUES (1, 'Hill'), (2, 'Coast')
INSERT INTO sales VALUES (1, 5), (1, 7), (2, 1), (4, 2)
SELECT s.id, s.name, SUM(amount) FROM shops s LEFT JOIN sales ON shop = s.id GROUP BY s.id ORDER BY s.name
SELECT s.name, r.name, COUNT(*) FROM sales JOIN shops s ON shop = s.id LEFT JOIN regions r ON r.id = s.region GROUP BY shop
SELECT s.name, SUM(amount) FROM sales LEFT JOIN shops s ON shop = s.id GROUP BY shop
SELECT s.*, (SELECT name FROM regions WHERE id = s.region) FROM shops s GROUP BY code HAVING s.region < 5
SELECT name, COUNT(*) FROM shops JOIN sales ON shop = id WHERE id = 1
SELECT d.shop, d.total, COUNT(*) FROM (SELECT shop, SUM(amount) AS total FROM sales GROUP BY shop) d, regions GROUP BY d.shop
SET sql_mode = ''
SELECT shop, amount FROM sales WHERE amount < 3 GROUP BY shop

CREATE TABLE letters (id INT, word VARCHAR(20))
INSERT INTO letters VALUES (1, 'Straße'), (2, 'ﬁn ǅ ŉ ÿ'), (3, 'İSTANBUL'), (4, 'ΟΔΟΣ'), (5, NULL), (6, '')
SELECT id, UPPER(word), LOWER(word), UPPER('ﬂuß'), UPPER(NULL) FROM letters

CREATE TABLE western (id INT, word VARCHAR(20) CHARSET latin1, raw VARBINARY(20))
INSERT INTO western VALUES (1, 'Müller', x'4DFC6C6C6572'), (2, '€5', 'a'), (3, 'zebra', 'zebra'), (4, 'é', x'E9'), (5, NULL, NULL)
SELECT id, HEX(BINARY word), word = BINARY word, word = raw, word LIKE BINARY word, word = BINARY 'é' FROM western
SELECT id FROM western ORDER BY BINARY word DESC
