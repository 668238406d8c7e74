CREATE TABLE goods (id INT PRIMARY KEY, name VARCHAR(20), price DECIMAL(6, 2) DEFAULT 9, day DATE)

?1 default.txt' INTO TABLE goods ; quoted.txt' REPLACE INTO TABLE goods FIELDS TERMINATED BY ',' OPTIONALLY ENCLOSED BY '"' LINES TERMINATED BY '\r\n' IGNORE 1 LINES ; odd.txt' IGNORE INTO TABLE goods CHARACTER SET latin1 COLUMNS TERMINATED BY '||' ESCAPED BY '' LINES STARTING BY '> ' TERMINATED BY 0x3B (id, name, @day, @cents) SET day = STR_TO_DATE(@day, '%d.%m.%Y'), price = NULLIF(@cents, '') / 3 + id ; default.txt' REPLACE INTO TABLE goods (@id, name, @skipped, day) SET id = @id + 100 ; default.txt' INTO TABLE missing ; default.txt' INTO TABLE goods (id, missing)
LOAD DATA LOCAL INFILE 'src/test/resources/mariadb/files/?1
SELECT * FROM goods

# ROW_COUNT and FOUND_ROWS

?1 UPDATE goods SET price = 9 WHERE id > 100 OR id = 1 ; DELETE FROM goods WHERE id = 2 ; INSERT INTO goods (id) VALUES (31), (32) ; SELECT 1 ; INSERT INTO goods (id) VALUES (31) ; SET @a = 1
?1
SELECT ROW_COUNT()

?1 id FROM goods ORDER BY id LIMIT 3 ; SQL_CALC_FOUND_ROWS id FROM goods WHERE id > 3 ORDER BY id LIMIT 2, 3 ; SQL_CALC_FOUND_ROWS * FROM goods a JOIN goods b ON b.id = a.id + 1 ORDER BY a.id LIMIT 0 ; DISTINCT SQL_CALC_FOUND_ROWS day FROM goods ORDER BY 1 LIMIT 1 ; SQL_CALC_FOUND_ROWS day, COUNT(*) AS n FROM goods GROUP BY day HAVING n > 1 ; SQL_CALC_FOUND_ROWS id FROM goods UNION ALL SELECT 0 ORDER BY 1 LIMIT 1
SELECT ?1
SELECT FOUND_ROWS()
SELECT FOUND_ROWS()
