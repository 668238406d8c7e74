-- Queries on the tables of product analytics that one ClickHouse answers in a few milliseconds.

-- q01
SELECT 1

-- q02
SELECT time, event, product
FROM events WHERE site = 900 AND time >= '2024-03-10 08:00:00' AND time < '2024-03-10 09:00:00' ORDER BY time, event, product

-- q03
SELECT count()
FROM events

-- q04
SELECT min(site), max(site)
FROM events

-- q05
SELECT toDate(time) AS day, event, count(), sum(price)
FROM events
GROUP BY day, event ORDER BY day, event LIMIT 20

-- q06
SELECT plan, age
FROM users WHERE user = intHash64(7)

-- q07
SELECT event, count(), uniq(user)
FROM events WHERE site = 700
GROUP BY event ORDER BY event

-- q08
SELECT category, count()
FROM products WHERE product < 500
GROUP BY category ORDER BY category
