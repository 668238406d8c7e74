# Expressions in VALUES
CREATE TABLE notes (id INT PRIMARY KEY, m CHAR(32), dow INT, s VARCHAR(30), o INT, raw VARBINARY(9))
INSERT INTO notes VALUES (1, MD5('a'), DAYOFWEEK('2024-01-07'), SUBSTRING('äöü', 2, 1), 1 || 0, _binary 'a\0b'), (2, MD5('a'), WEEK('2024-01-07'), CONCAT(1.50, NULL), '3' + 1, _binary 0xFF00)
SET @word = 'seven', @number = 7
INSERT INTO notes VALUES (@number, UPPER(@word), -(-3), _utf8mb4 x'C3A4', 0b101, UNHEX('41')), (8, NULL, LENGTH('ä'), DATE_ADD('2024-01-31', INTERVAL 1 MONTH), (SELECT 4), b'1')
INSERT INTO notes SET id = 9, s = LPAD(@number, 3, '0'), o = TRUE
INSERT INTO notes (id, s) VALUES (10, REPEAT('a', 31))
INSERT INTO notes (id, o) VALUES (10, no_such_function(1))
SELECT * FROM notes

# Cells that differ only in their literals
SET time_zone = '+02:00'
CREATE TABLE similar (id INT, m CHAR(32), at DATETIME, part DOUBLE, rounded DECIMAL(6, 5), day DATE)
INSERT INTO similar VALUES (1, MD5('n1'), FROM_UNIXTIME(1700099991), 1 / 7, ROUND(1.23456, 1), DATE '2024-01-01'), (2, MD5('n2'), FROM_UNIXTIME(1700199982), 2 / 7, ROUND(1.23456, 2), DATE '2024-01-02'), (3, MD5('n3'), FROM_UNIXTIME(1700299973), 3 / 7, ROUND(1.23456, 3), DATE '2024-01-03'), (4, MD5('n4'), FROM_UNIXTIME(1700399964), 4 / 7, ROUND(1.23456, 0), DATE '2024-01-04'), (5, MD5('n5'), FROM_UNIXTIME(1700499955), 5 / 7, ROUND(1.23456, 1), DATE '2024-01-05'), (6, MD5('n6'), FROM_UNIXTIME(1700599946), 6 / 7, ROUND(1.23456, 2), DATE '2024-01-06'), (7, MD5('n7'), FROM_UNIXTIME(-1), 7 / 7, ROUND(1.23456, 3), DATE '2024-01-07'), (8, MD5('n8'), FROM_UNIXTIME(1700799928), 8 / 7, ROUND(1.23456, 0), DATE '2024-01-08'), (9, MD5('n9'), FROM_UNIXTIME(1700899919), 9 / 7, ROUND(1.23456, 1), DATE '2024-01-09'), (10, MD5('n10'), FROM_UNIXTIME(1700999910), 10 / 7, ROUND(1.23456, 2), DATE '2024-01-10'), (11, MD5('n11'), FROM_UNIXTIME(1701099901), 11 / 7, ROUND(1.23456, 3), DATE '2024-01-11'), (12, MD5('n12'), FROM_UNIXTIME(1701199892), 12 / 7, ROUND(1.23456, 0), DATE '2024-01-12'), (13, MD5('n13'), FROM_UNIXTIME(1701299883), 13 / 7, ROUND(1.23456, 1), DATE '2024-01-13'), (14, MD5('n14'), FROM_UNIXTIME(1701399874), 14 / 7, ROUND(1.23456, 2), DATE '2024-01-14'), (15, MD5('n15'), FROM_UNIXTIME(1701499865), 15 / 7, ROUND(1.23456, 3), DATE '2024-01-15'), (16, MD5('n16'), FROM_UNIXTIME(1701599856), 16 / 7, ROUND(1.23456, 0), DATE '2024-01-16'), (17, MD5('n17'), FROM_UNIXTIME(1701699847), 17 / 7, ROUND(1.23456, 1), DATE '2024-01-17'), (18, MD5('n18'), FROM_UNIXTIME(1701799838), 18 / 7, ROUND(1.23456, 2), DATE '2024-01-18'), (19, MD5('n19'), FROM_UNIXTIME(1701899829), 19 / 7, ROUND(1.23456, 3), DATE '2024-01-19'), (20, MD5('n20'), FROM_UNIXTIME(1701999820), 20 / 7, ROUND(1.23456, 0), DATE '2024-01-20')
SELECT * FROM similar

# Defaults, generated columns and checks
CREATE TABLE items (id INT PRIMARY KEY, name VARCHAR(9) NOT NULL, code CHAR(32) DEFAULT (MD5(name)), price DECIMAL(6, 2) NOT NULL DEFAULT 1.005, count INT DEFAULT (1 || 0), total DECIMAL(7, 2) AS (price * count) STORED, label VARCHAR(20) AS (CONCAT(name, ':', total)) VIRTUAL, until DATE NOT NULL DEFAULT '9999-12-31', size ENUM('s', 'm') NOT NULL, opens TIME DEFAULT '9:30', CONSTRAINT positive CHECK (price > 0), CHECK (count IS NULL OR DAYOFWEEK(until) <> 1))
INSERT INTO items (id, name) VALUES (1, 'a')
INSERT INTO items (id, name, code, price, count, total) VALUES (2, 'b', DEFAULT, 2.5, 3, DEFAULT), (3, 'c', 'own', DEFAULT, NULL, NULL)
INSERT INTO items (id, name, count) SELECT id + 10, s, dow FROM notes WHERE id = 1

?1 (id) VALUES (4) ; (id, name) VALUES (4, NULL) ; (id, name) VALUES (4, DEFAULT) ; (id, name, price) VALUES (4, 'd', 0) ; (id, name, until) VALUES (4, 'd', '2024-01-07') ; (id, name, price, count) VALUES (4, 'd', 9999, 1000) ; (id) SELECT 4
INSERT INTO items ?1

?1 count = count + 1 ; price = -1 WHERE id = 2 ; price = price * 2, count = price WHERE id < 3 ; total = 1 ; name = 'z', code = DEFAULT, price = DEFAULT WHERE id = 3 ; until = '2024-01-07' ; until = '2024-01-07' WHERE count IS NULL ; name = DEFAULT ; count = 1000000
UPDATE items SET ?1
SELECT * FROM items

ALTER TABLE items ADD COLUMN since DATE NOT NULL DEFAULT '1000-01-01'
SELECT id, since FROM items

# The current time
CREATE TABLE stamped (id INT PRIMARY KEY, n INT, s VARCHAR(5), made DATETIME(6) DEFAULT CURRENT_TIMESTAMP(6), changed TIMESTAMP(6) NOT NULL DEFAULT CURRENT_TIMESTAMP(6) ON UPDATE CURRENT_TIMESTAMP(6), day DATE DEFAULT (CURRENT_DATE))
INSERT INTO stamped (id, n, s) VALUES (1, 1, 'a'), (2, 2, 'b'), (3, NULL, 'c'), (4, 4, 'd'), (5, 5, 'e')
SELECT id, made = changed, day = DATE(made), TIMESTAMPDIFF(MINUTE, made, NOW()) FROM stamped
UPDATE stamped SET n = 2 WHERE id < 4
UPDATE stamped SET s = UPPER(s) WHERE id = 4
UPDATE stamped SET n = 6, changed = changed WHERE id = 5
SELECT id, made < changed FROM stamped
INSERT INTO stamped (id, made, changed, day) VALUES (6, NOW(), CURRENT_TIMESTAMP, NOW())
SELECT made = changed, MICROSECOND(made), day = DATE(made), TIMESTAMPDIFF(MINUTE, made, NOW()) FROM stamped WHERE id = 6
