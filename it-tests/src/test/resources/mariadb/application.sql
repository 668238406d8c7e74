-- An application's database, with every type and kind of key.
CREATE TABLE customers (
  id INT UNSIGNED AUTO_INCREMENT PRIMARY KEY,
  email VARCHAR(190) COLLATE utf8mb4_unicode_ci NOT NULL UNIQUE,
  name VARCHAR(80) NOT NULL COMMENT 'As it''s written',
  country CHAR(2) CHARACTER SET ascii DEFAULT 'DE',
  legacy VARCHAR(20) CHARACTER SET latin1,
  level TINYINT(1) NOT NULL DEFAULT 0,
  tier ENUM('free','Pro','it''s big') NOT NULL DEFAULT 'free',
  topics SET('news','offers','alerts') DEFAULT 'news,alerts',
  flags BIT(12) NOT NULL DEFAULT b'101',
  born YEAR,
  valid_until DATE NOT NULL DEFAULT '9999-12-31',
  profile JSON,
  avatar BLOB,
  token BINARY(4),
  created DATETIME(6) NOT NULL DEFAULT CURRENT_TIMESTAMP(6),
  changed TIMESTAMP NOT NULL DEFAULT CURRENT_TIMESTAMP ON UPDATE CURRENT_TIMESTAMP,
  KEY by_name (name(10), country),
  FULLTEXT KEY words (name)
) COMMENT 'Who buys';
CREATE TABLE orders (
  customer INT UNSIGNED NOT NULL,
  number SMALLINT(4) ZEROFILL NOT NULL,
  total DECIMAL(12,2) NOT NULL CHECK (total >= 0),
  tax DECIMAL(12,2) AS (total * 0.19) STORED,
  weight FLOAT,
  volume DOUBLE(8,3),
  items MEDIUMINT,
  serial BIGINT UNSIGNED,
  waited TIME(2) DEFAULT '00:30:00',
  note TEXT DEFAULT (CONCAT('Order ', 'note')),
  paid TIMESTAMP(3) NULL,
  PRIMARY KEY (customer, number),
  UNIQUE KEY one_serial (serial),
  CONSTRAINT buyer FOREIGN KEY (customer) REFERENCES customers (id) ON DELETE CASCADE,
  CONSTRAINT few CHECK (items < 1000000)
);
CREATE TABLE `audit log` (at DATETIME NOT NULL, line LONGTEXT, `key` VARBINARY(8)) ENGINE=MyISAM
  PARTITION BY RANGE (YEAR(at)) (PARTITION old VALUES LESS THAN (2020), PARTITION new VALUES LESS THAN MAXVALUE);
CREATE TABLE unused (id SERIAL);
INSERT INTO customers (email, name, legacy, level, tier, topics, flags, born, profile, avatar, token) VALUES
  ('cafe@example.org', 'Café "Hafen" \\ 😀', 'Größe €', 2, 2, 'alerts,offers', 4095, 1999, '{"a": [1, 2.50, "é\\n"]}', x'00ff275c0a0d1a80', x'00fe'),
  ('mill@example.org', 'Mill; /* not a comment */', NULL, -1, 'it''s big', '', 39, 0, NULL, '', NULL);
INSERT INTO customers (id, email, name, valid_until, created, changed) VALUES
  (40, 'old@example.org', '', '1000-01-01', '9999-12-31 23:59:59.999999', '2024-03-31 01:30:00');
INSERT INTO orders (customer, number, total, weight, volume, items, serial, waited, note, paid) VALUES
  (1, 1, 12.50, 0.1, 1.2345, -8388608, 18446744073709551615, '-838:59:59', 'two\nlines\tand a \0', '2038-01-19 03:14:07.999'),
  (1, 2, 0, -1e-20, NULL, NULL, NULL, '100:00:00.25', NULL, NULL),
  (2, 12345, 9999999999.99, 3e22, 0, 7, NULL, DEFAULT, DEFAULT, '1970-01-01 00:00:01');
INSERT INTO `audit log` SELECT '2019-12-01' + INTERVAL seq HOUR, REPEAT('ü', seq % 700), LEFT(UNHEX(MD5(seq)), 8) FROM seq_1_to_3000;
CREATE VIEW spending AS
  SELECT c.name, c.tier, COUNT(*) AS orders, SUM(o.total) AS spent, GROUP_CONCAT(o.number + 0 ORDER BY o.number DESC SEPARATOR '|') AS numbers
  FROM customers c JOIN orders o ON o.customer = c.id LEFT JOIN unused u ON u.id = c.id
  WHERE c.email LIKE '%EXAMPLE%' AND c.legacy <=> c.legacy AND o.total BETWEEN 0 AND 1e12 GROUP BY c.id;
SET NAMES latin1;
CREATE SQL SECURITY INVOKER VIEW big AS SELECT name, IF(spent > 100, 'yes', 'no') AS big, CONCAT(name, orders) AS label FROM spending;
