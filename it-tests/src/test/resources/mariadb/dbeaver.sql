# The data grid: pages, filters, distinct values and counts.
?1 orders ; customers ; edges
/* ApplicationName=DBeaver 24.2.2 - Main */ SELECT x.* FROM compared.?1 x ORDER BY x.id DESC LIMIT 0, 200
/* ApplicationName=DBeaver 24.2.2 - Main */ SELECT x.* FROM compared.?1 x ORDER BY x.id LIMIT 4, 3
SELECT COUNT(*) FROM (SELECT * FROM compared.?1) dbvrcnt

?1 status ; `day` ; shipped ; amount ; weight ; rush
SELECT ?1, COUNT(*) FROM compared.orders GROUP BY ?1 ORDER BY 2 DESC, ?1 LIMIT 0, 50
SELECT DISTINCT ?1 FROM compared.orders WHERE ?1 LIKE '%1%'

?1 x.id = '7' ; x.placed > '2023-12-31' ; x.`day` IN ('2020-12-31', '1969-12-31') ; x.shipped <= '2020-03-01 00:00:00.000' ; x.status IS NULL ; x.rush = 1
SELECT x.* FROM compared.orders x WHERE ?1 LIMIT 0, 200
