-- Release 0.1.0 committed the last three of these, and then could not apply them. One part of halved was then cut short.
CREATE TABLE sound (k Int32) ORDER BY k SETTINGS buckets = 2;
CREATE TABLE halved (k Int32) ORDER BY k SETTINGS buckets = 1;
CREATE TABLE updated (k Int32, v Int32, m Int32 MATERIALIZED intDiv(100, v)) ORDER BY k SETTINGS buckets = 1;
CREATE TABLE crowded (k Int32) PARTITION BY k ORDER BY k SETTINGS buckets = 1, max_parts_in_total = 2;
INSERT INTO sound VALUES (1), (2), (3);
INSERT INTO halved VALUES (1), (2), (3);
INSERT INTO updated VALUES (1, 10), (2, 20);
UPDATE updated SET v = 0 WHERE k = 2;
INSERT INTO crowded VALUES (1), (2), (3), (4);
CREATE TABLE odd (k Int64) ORDER BY (k + 1, k + 1) SETTINGS allow_suspicious_indices = 1;
