# UPDATE assigns from left to right.
CREATE TABLE acct (id INT PRIMARY KEY, a INT, b INT, d DECIMAL(6, 2), s VARCHAR(20))
INSERT INTO acct VALUES (1,1,10,1.5,'x'), (2,2,20,2.5,'y'), (3,NULL,30,NULL,NULL), (4,4,40,4.5,'Y'), (5,5,50,5.5,'z')
CREATE TABLE other (id INT PRIMARY KEY, owner INT, n INT, note VARCHAR(20))
INSERT INTO other VALUES (1,1,100,'a'), (2,2,200,'b'), (3,9,300,'c'), (4,4,NULL,NULL)

?1 a = a + 5, b = a WHERE id = 1 ; a = b, b = a ; a = a + 1, a = a * 2, b = a - b WHERE a > 10 ; a = 1.6, d = a * 1.111, s = CONCAT(d, s) WHERE id < 4 ; acct.b = acct.b + 1, d = acct.b ; a = a WHERE id > 1 ; b = 3 WHERE id > 99 ; a = id, b = (SELECT MAX(n) FROM other WHERE other.owner = acct.a), d = b + a ; s = NULL, a = ISNULL(s) WHERE id IN (SELECT owner FROM other WHERE n > 100)
UPDATE acct SET ?1
SELECT * FROM acct

UPDATE LOW_PRIORITY acct AS x SET x.a = x.id + 7, b = x.a WHERE x.id <> 2
SET @step = 3, @last = 4
UPDATE acct SET a = a + @step WHERE id < @last
SELECT * FROM acct
UPDATE acct SET a = a + 1, missing = a
UPDATE acct SET a = a + 1, b = missing

# ORDER BY and LIMIT
?1 UPDATE acct SET b = 0 ORDER BY id DESC LIMIT 2 ; UPDATE acct SET b = b + 1, a = b WHERE id > 1 ORDER BY a, id LIMIT 3 ; UPDATE acct SET b = 7 LIMIT 0 ; UPDATE acct SET b = 8 LIMIT 100 ; UPDATE acct SET b = id ORDER BY id ; DELETE FROM acct WHERE id > 1 ORDER BY -id LIMIT 1 ; DELETE QUICK FROM acct WHERE id = 3 LIMIT 1
?1
SELECT * FROM acct

CREATE TABLE heap (n INT, s VARCHAR(9))
INSERT INTO heap VALUES (1,'a'), (1,'A'), (2,'b'), (2,'b'), (3,NULL), (NULL,NULL), (4,'d'), (4,'e')
UPDATE heap SET s = CONCAT(s, '!') WHERE n IN (SELECT id FROM acct WHERE id = 1)
UPDATE heap SET n = 9 ORDER BY n LIMIT 1
DELETE FROM heap WHERE n = 2 LIMIT 2
SELECT * FROM heap
DELETE FROM heap WHERE n = 4 LIMIT 1
SELECT COUNT(*) FROM heap
DELETE FROM heap LIMIT 3
SELECT COUNT(*) FROM heap

# Several tables
?1 UPDATE acct, other SET acct.a = 70, other.n = other.id WHERE other.owner = acct.id ; UPDATE acct JOIN other ON other.owner = acct.id SET note = s ; UPDATE acct x JOIN other y ON y.owner = x.id SET b = 5, note = 'both' WHERE x.id = 1 ; UPDATE other LEFT JOIN acct ON other.owner = acct.id SET acct.d = 1, other.n = -1 ; UPDATE acct JOIN other ON other.owner = acct.id SET acct.a = 70, other.n = 99 ; UPDATE acct JOIN (SELECT owner, COUNT(*) AS n FROM other GROUP BY owner) AS counted ON counted.owner = acct.id SET a = counted.n ; DELETE acct, other FROM acct JOIN other ON other.owner = acct.id WHERE acct.id = 1 ; DELETE FROM x.*, y USING other AS y LEFT JOIN acct AS x ON y.owner = x.id WHERE y.id > 2 ; DELETE other FROM acct LEFT JOIN other ON other.owner = acct.id
?1
SELECT * FROM acct
SELECT * FROM other

# A failure in one table leaves the other as it was.
CREATE TABLE strict (id INT PRIMARY KEY, n TINYINT NOT NULL)
INSERT INTO strict VALUES (2, 1)
UPDATE acct JOIN strict USING (id) SET acct.a = -5, strict.n = 1000
UPDATE acct JOIN strict USING (id) SET acct.a = -5, strict.n = NULL
SELECT * FROM acct JOIN strict USING (id)
