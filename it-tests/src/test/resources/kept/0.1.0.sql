CREATE DATABASE shop;
CREATE TABLE shop.users (id UInt64, country LowCardinality(String), tags Array(String)) ENGINE = MergeTree ORDER BY id;
CREATE TABLE shop.orders (id UInt64, user_id UInt64, placed Date, total Nullable(Decimal(12, 2)))
ENGINE = MergeTree PARTITION BY toYear(placed) ORDER BY id SETTINGS distribution = 'hash(user_id)';
CREATE TABLE shop.countries (code String, name String) ENGINE = ReplacingMergeTree ORDER BY code SETTINGS distribution = 'broadcast';
CREATE TABLE shop.notes (text String) ENGINE = MergeTree ORDER BY tuple() SETTINGS distribution = 'random', buckets = 2;
INSERT INTO shop.users VALUES (1, 'NO', ['new']), (2, 'PT', []), (3, 'PT', []), (4, 'NO', []), (5, 'NO', ['a', 'b']);
INSERT INTO shop.orders VALUES (10, 1, '2024-01-31', 19.90), (11, 2, '2025-02-01', 5.00), (12, 5, '2025-03-01', NULL);
INSERT INTO shop.countries VALUES ('NO', 'Norway'), ('PT', 'Portugal');
INSERT INTO shop.notes VALUES ('één');
ALTER TABLE shop.notes ADD COLUMN stars UInt8 DEFAULT 3;
CREATE VIEW shop.spending AS SELECT name, count(*) AS orders, sum(total) AS total
FROM shop.orders JOIN shop.users ON user_id = users.id JOIN shop.countries ON country = code GROUP BY name;
CREATE ROLE readers;
GRANT SELECT ON shop.notes TO readers;
CREATE USER analyst IDENTIFIED BY 'a kept password';
GRANT readers TO analyst;
CREATE RESOURCE GROUP reports SETTINGS priority = 7, users = 'analyst';
SET GLOBAL sql_select_limit = 5000;
BACKUP DATABASE shop TO File('shop');
