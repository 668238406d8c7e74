# Values on their way into a column. Each table has one type, and each INSERT one value.
CREATE TABLE t1 (v INT)

?1 '1.5' ; '2.5' ; 2.5e0 ; 2.5 ; '12abc' ; 'abc' ; '' ; ' 1 ' ; '1e2' ; 'true' ; x'41' ; 0x41 ; b'11' ; DATE'2024-01-02' ; '1e' ; '.' ; '1.' ; '-' ; 1e30 ; '1e30' ; '0x1'
INSERT INTO t1 VALUES (?1)

SELECT v FROM t1

CREATE TABLE t2 (v INT UNSIGNED)

?1 -0.4 ; '-0.4' ; -1
INSERT INTO t2 VALUES (?1)

SELECT v FROM t2

CREATE TABLE t3 (v DECIMAL(5,2))

?1 '1.005' ; '12abc' ; 'abc' ; '' ; 1000 ; x'41' ; 0x41 ; 1.005e0
INSERT INTO t3 VALUES (?1)

SELECT v FROM t3

CREATE TABLE t4 (v DECIMAL(5,2) UNSIGNED)

?1 -1 ; -0.001
INSERT INTO t4 VALUES (?1)

SELECT v FROM t4

CREATE TABLE t5 (v DOUBLE)

?1 'abc' ; '12abc' ; '' ; 'nan' ; '1e400' ; 0x41
INSERT INTO t5 VALUES (?1)

SELECT v FROM t5

CREATE TABLE t6 (v FLOAT)

?1 1e39 ; 1.23456789 ; 16777217
INSERT INTO t6 VALUES (?1)

SELECT CAST(v AS DOUBLE) FROM t6

CREATE TABLE t7 (v FLOAT(5,2))

?1 1.005 ; 1.015 ; 2.675 ; 999.994 ; 999.996 ; 0.125 ; 1.5
INSERT INTO t7 VALUES (?1)

SELECT CAST(v AS DOUBLE) FROM t7

CREATE TABLE t8 (v YEAR)

?1 0 ; '0' ; '00' ; '0000' ; 69 ; 70 ; '1' ; 100 ; 1900 ; 2155 ; 2156 ; 'abc' ; 2000.5 ; '2024-01-02' ; -1 ; ''
INSERT INTO t8 VALUES (?1)

SELECT v + 0 FROM t8

CREATE TABLE t9 (v BIT(4))

?1 15 ; 16 ; '1' ; b'101' ; '' ; -1 ; 1.5 ; x'0f' ; x'000f' ; 1.5e0
INSERT INTO t9 VALUES (?1)

SELECT v + 0 FROM t9

CREATE TABLE t10 (v BIT(64))

?1 -1 ; 'abcdefghi' ; 18446744073709551615 ; 18446744073709551616
INSERT INTO t10 VALUES (?1)

SELECT v + 0 FROM t10

CREATE TABLE t11 (v TIME(1))

?1 '1:2' ; '12' ; 123 ; 10203.45 ; '1 2' ; '1 2:3' ; '-1:2:3.99' ; '839:00:00' ; '838:59:59.9' ; '1:60' ; 'abc' ; '' ; '2024-01-02 03:04:05' ; '2024-01-02' ; DATE'2024-01-02' ; 60 ; 20240102030405 ; '-0:0:0.01' ; '1:2:3 x' ; ' 1:2:3 ' ; '10:00:00 PM' ; 8390000 ; '1:2.5'
INSERT INTO t11 VALUES (?1)

SELECT v FROM t11

CREATE TABLE t12 (v DATE)

?1 '24-1-2' ; '240102' ; 240102 ; 20240102 ; '2024/1/2' ; '2024^1^2' ; '2024-01-02 03:04:05' ; '2024-02-30' ; '' ; 'abc' ; '0001-01-01' ; '10000-01-01' ; '2024-01-02x' ; 123 ; 20240102030405 ; '2024-01-02 25:00:00' ; '2024-01-02 23:59:59.9999999' ; '124-1-2' ; '4-1-2'
INSERT INTO t12 VALUES (?1)

SELECT v FROM t12

CREATE TABLE t13 (v DATETIME(1))

?1 '2024-01-02T03:04:05' ; '2024-01-02 03:04:05.99' ; '2024-01-02 3' ; '2024-01-02 03:04' ; '20240102030405.67' ; 20240102030405.67 ; 1700000000 ; '240102030405' ; '2024-01-02 03.04.05' ; '2401020304'
INSERT INTO t13 VALUES (?1)

SELECT v FROM t13

CREATE TABLE t14 (v TIMESTAMP NULL)

?1 '1970-01-01 00:00:00' ; '1970-01-01 00:00:01' ; '2038-01-19 03:14:08' ; '1960-01-01'
INSERT INTO t14 VALUES (?1)

SELECT v FROM t14

CREATE TABLE t15 (v ENUM('a','B','2'))

?1 0 ; 1 ; '1' ; '2' ; 2 ; 4 ; 'A' ; 'b  ' ; ' a' ; '' ; 'ä' ; 1.6 ; '0' ; '03' ; TRUE
INSERT INTO t15 VALUES (?1)

SELECT v FROM t15

CREATE TABLE t16 (v SET('a','B','2'))

?1 0 ; 3 ; '3' ; '2' ; 8 ; 'b,A,a' ; '' ; 'a,' ; 'a, b' ; 'x' ; 'a ,b' ; ',a' ; -1
INSERT INTO t16 VALUES (?1)

SELECT v FROM t16

CREATE TABLE t17 (v CHAR(3))

?1 'ab  ' ; 'abc   ' ; 'abcd' ; 1234 ; 1.5e0 ; 1e10 ; x'ff' ; '😀😀😀' ; 'abc\n' ; _binary'ä'
INSERT INTO t17 VALUES (?1)

SELECT v FROM t17

CREATE TABLE t18 (v VARCHAR(3))

?1 'ab   ' ; 'abc\t'
INSERT INTO t18 VALUES (?1)

SELECT v FROM t18

CREATE TABLE t19 (v VARCHAR(30))

?1 1e15 ; 1e14 ; 1.5e-7 ; 123456789012345678e0 ; 007 ; 1.50 ; .5 ; -0 ; 1e2 ; TRUE ; b'1000001' ; 0.00001e0 ; -0.0
INSERT INTO t19 VALUES (?1)

SELECT v FROM t19

CREATE TABLE t20 (v VARCHAR(3) CHARSET latin1)

?1 '€' ; 'ł'
INSERT INTO t20 VALUES (?1)

SELECT v FROM t20

CREATE TABLE t21 (v VARCHAR(3) CHARSET ascii)

?1 'ä'
INSERT INTO t21 VALUES (?1)

SELECT v FROM t21

CREATE TABLE t22 (v VARCHAR(3) CHARSET utf8)

?1 '😀'
INSERT INTO t22 VALUES (?1)

SELECT v FROM t22

CREATE TABLE t23 (v BINARY(3))

?1 'a' ; 'abcd' ; 'abc ' ; 12
INSERT INTO t23 VALUES (?1)

SELECT HEX(v) FROM t23

CREATE TABLE t24 (v VARBINARY(2))

?1 'ab '
INSERT INTO t24 VALUES (?1)

SELECT HEX(v) FROM t24

CREATE TABLE t25 (v TINYTEXT)

?1 concat(repeat('a',255),' ')
INSERT INTO t25 VALUES (?1)

SELECT v FROM t25

CREATE TABLE t26 (v json)

?1 '{a' ; '' ; 1 ; '{"a" : 1}' ; '[1,]' ; '01' ; 'nul' ; ' 1 ' ; TRUE
INSERT INTO t26 VALUES (?1)

SELECT v FROM t26

CREATE TABLE t27 (v INT NOT NULL)

?1 NULL ; DEFAULT
INSERT INTO t27 VALUES (?1)

SELECT v FROM t27

CREATE TABLE t28 (v ENUM('a','b') NOT NULL)

?1 DEFAULT
INSERT INTO t28 VALUES (?1)

SELECT v FROM t28

CREATE TABLE t29 (v TIMESTAMP NOT NULL)

?1 DEFAULT
INSERT INTO t29 VALUES (?1)

SELECT v FROM t29

# The same rules hold for a SELECT's rows, and for an UPDATE.
CREATE TABLE source (id INT PRIMARY KEY, s VARCHAR(30), n DECIMAL(12, 2), f DOUBLE, d DATETIME(6), e ENUM('x', 'b'))
INSERT INTO source VALUES (1, '12', 2.5, 2.5, '2024-05-06 07:08:09.999999', 'b'), (2, 'a,B ', 8388608, -1, '1000-01-01', NULL), (3, '9999-12-31 23:59:59', -0.5, 1e10, NULL, 'x')
CREATE TABLE target (id INT PRIMARY KEY, m MEDIUMINT, u INT UNSIGNED, c CHAR(3), y YEAR, t TIME, b BIT(8), e ENUM('a', 'B'), s SET('a', 'B'), j JSON, day DATE, at DATETIME, ts TIMESTAMP NULL)
INSERT INTO target (id) VALUES (1), (2), (3)

?1 m ; u ; c ; t ; e ; s ; j ; day ; at ; ts
?2 s ; n ; d
?3 1 ; 2 ; 3
UPDATE target JOIN source USING (id) SET target.?1 = source.?2 WHERE id = ?3

SELECT id, m, u, c, t, e, s, j, day, at, ts FROM target

?1 m, y, b) SELECT id + 10, n, s, f ; e, s, c) SELECT id + 20, e, e, e ; u) SELECT id + 30, e ; j) SELECT id + 40, JSON_OBJECT('a', s)
INSERT INTO target (id, ?1 FROM source WHERE id = 1

?1 c = 'four' ; c = 'ab  ' ; m = m * 10000000 ; e = 'b', c = e ; e = 1 ; s = 'b,a' ; t = '1:2', j = JSON_QUOTE(t) ; j = '{' ; b = b'101' ; b = 256 ; y = 24 ; u = -1 ; day = '2023-02-29' ; at = '9999-12-31 23:59:59' ; c = NULL
UPDATE target SET ?1 WHERE id < 12

SELECT id, m, u, c, y + 0, t, b + 0, e, s, j, day, at, ts FROM target

SET sql_mode = 'STRICT_TRANS_TABLES,TIME_ROUND_FRACTIONAL'
CREATE TABLE rounded (t TIME(1), at DATETIME, ts TIMESTAMP(2) NULL)
INSERT INTO rounded VALUES ('1:59:59.96', '2024-12-31 23:59:59.5', '2024-01-01 00:00:00.125'), ('-0:0:0.04', '2024-01-01 00:00:00.49', NULL)
INSERT INTO rounded (at) SELECT d FROM source
SELECT * FROM rounded
