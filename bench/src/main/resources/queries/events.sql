-- Product analytics. Each result has one right order. The queries named h are held out: nobody profiles or tunes for them.

-- q01
SELECT uniqExact(user)
FROM events

-- q02
SELECT toDate(time) AS day, uniq(user), count()
FROM events
GROUP BY day ORDER BY day

-- q03
SELECT site, uniqExact(user) AS users
FROM events
GROUP BY site ORDER BY users DESC, site LIMIT 10

-- q04
SELECT phrase, count() AS n
FROM events WHERE phrase != ''
GROUP BY phrase ORDER BY n DESC, phrase LIMIT 10

-- q05
SELECT url, count() AS n, avg(duration)
FROM events
GROUP BY url ORDER BY n DESC, url LIMIT 10

-- q06
SELECT user, count() AS n, sum(price)
FROM events
GROUP BY user ORDER BY n DESC, user LIMIT 10

-- q07
SELECT country, quantileExact(0.9)(duration), uniqExact(user)
FROM events
GROUP BY country ORDER BY country

-- q08
SELECT level, count()
FROM (SELECT user, windowFunnel(604800)(time, event = 'view', event = 'cart', event = 'purchase') AS level
FROM events
GROUP BY user)
GROUP BY level ORDER BY level

-- q09
SELECT sum(r[1]), sum(r[2]), sum(r[3])
FROM (SELECT user, retention(toDate(time) = '2024-03-04', toDate(time) = '2024-03-11', toDate(time) = '2024-03-18') AS r
FROM events WHERE time < '2024-03-19 00:00:00'
GROUP BY user)

-- q10
SELECT countIf(gap > 1800), count()
FROM (SELECT time - lagInFrame(time) OVER (PARTITION BY user ORDER BY time) AS gap
FROM events WHERE time >= '2024-04-10 00:00:00')

-- q11
SELECT toMonday(first) AS week, count(), avg(n)
FROM (SELECT user, min(time) AS first, count() AS n
FROM events
GROUP BY user)
GROUP BY week ORDER BY week

-- q12
SELECT category, sum(price) AS revenue, uniq(user)
FROM events JOIN products USING (product) WHERE event = 'purchase'
GROUP BY category ORDER BY revenue DESC

-- q13
SELECT plan, toStartOfMonth(time) AS month, count(), sum(duration)
FROM events JOIN users USING (user)
GROUP BY plan, month ORDER BY plan, month

-- q14
SELECT domain(referrer) AS source, count() AS n, uniq(user)
FROM events WHERE referrer != ''
GROUP BY source ORDER BY n DESC, source LIMIT 20

-- q15
SELECT toHour(time) AS hour, device, quantilesTiming(0.5, 0.99)(duration)
FROM events
GROUP BY hour, device ORDER BY hour, device

-- q16
SELECT count()
FROM events WHERE url LIKE '%AB%' AND phrase != ''

-- q17
SELECT time, user, url
FROM events WHERE event = 'purchase' ORDER BY price DESC, time, user, url LIMIT 20

-- q18
SELECT site, product, count() AS n
FROM events WHERE site >= 3
GROUP BY site, product ORDER BY n DESC, site, product LIMIT 10

-- q19
SELECT count(), uniqExact(user)
FROM events WHERE event = 'cart' AND user IN (SELECT user
FROM events WHERE event = 'share' AND country = 'C3')

-- q20
SELECT last, count()
FROM (SELECT user, argMax(device, toUInt64(time) * 10 + length(device)) AS last
FROM events
GROUP BY user)
GROUP BY last ORDER BY last

-- q21
SELECT country, product, sum(price) AS revenue
FROM events WHERE event = 'purchase'
GROUP BY country, product ORDER BY country, revenue DESC, product LIMIT 3 BY country

-- q22
SELECT intDiv(age, 10) AS decade, lower(brand) AS maker, sum(price - cost) AS margin
FROM events AS e JOIN users AS u ON u.user = e.user JOIN products AS p ON p.product = e.product WHERE event = 'purchase'
GROUP BY decade, maker ORDER BY margin DESC, decade, maker LIMIT 10

-- q23
SELECT n, count()
FROM (SELECT user, uniqExact(toDate(time)) AS n
FROM events
GROUP BY user)
GROUP BY n ORDER BY n LIMIT 30

-- q24
SELECT device, country, count(), sum(duration)
FROM events
GROUP BY device, country WITH ROLLUP ORDER BY device, country, 3

-- q25
SELECT day, n, sum(n) OVER (ORDER BY day ROWS 6 PRECEDING)
FROM (SELECT toDate(time) AS day, uniqExact(user) AS n
FROM events WHERE site < 50
GROUP BY day) ORDER BY day

-- q26
SELECT count()
FROM users LEFT ANTI JOIN (SELECT user
FROM events WHERE time >= '2024-04-15 00:00:00') AS active USING (user) WHERE plan != 'free'

-- q27
SELECT product, countIf(event = 'purchase') / count() AS rate
FROM events
GROUP BY product HAVING count() > 500 ORDER BY rate DESC, product LIMIT 10

-- q28
SELECT uniqExact(phrase), uniqExact(url)
FROM events WHERE site BETWEEN 1 AND 400

-- q29
SELECT event, count()
FROM (SELECT event, row_number() OVER (PARTITION BY user ORDER BY time, event) AS place
FROM events WHERE device = 'desktop') WHERE place = 1
GROUP BY event ORDER BY event

-- q30
SELECT phrase, uniq(user) AS users
FROM events WHERE phrase != '' AND device = 'tablet'
GROUP BY phrase ORDER BY users DESC, phrase LIMIT 10

-- h01
SELECT device, count(DISTINCT user), count(DISTINCT product)
FROM events
GROUP BY device ORDER BY device

-- h02
SELECT referrer, sum(duration) AS total, max(time)
FROM events
GROUP BY referrer ORDER BY total DESC, referrer LIMIT 15

-- h03
SELECT user, site, count() AS n
FROM events
GROUP BY user, site ORDER BY n DESC, user, site LIMIT 10

-- h04
SELECT count()
FROM (SELECT user, sequenceMatch('(?1)(?t>0)(?2)')(time, event = 'search', event = 'purchase') AS bought
FROM events WHERE site < 200
GROUP BY user) WHERE bought

-- h05
SELECT toStartOfMonth(joined) AS cohort, toWeek(time) AS week, uniq(e.user)
FROM events AS e JOIN users AS u ON e.user = u.user WHERE joined >= '2024-01-01'
GROUP BY cohort, week ORDER BY cohort, week

-- h06
SELECT site, medianExact(duration), max(duration), count() AS n
FROM events
GROUP BY site ORDER BY n DESC, site LIMIT 25

-- h07
SELECT cutQueryString(url) AS page, uniqExact(user) AS users
FROM events WHERE site = 0
GROUP BY page ORDER BY users DESC, page LIMIT 10

-- h08
SELECT brand, countIf(event = 'cart') AS carts, sumIf(price, event = 'purchase')
FROM events LEFT JOIN products USING (product)
GROUP BY brand ORDER BY carts DESC, brand LIMIT 10

-- h09
SELECT length(path) AS steps, count()
FROM (SELECT user, arraySort(groupUniqArray(event)) AS path
FROM events WHERE time >= '2024-04-01 00:00:00'
GROUP BY user)
GROUP BY steps ORDER BY steps

-- h10
SELECT avg(spent), quantileExact(0.99)(spent)
FROM (SELECT user, toFloat64(sum(price)) AS spent
FROM events WHERE event = 'purchase'
GROUP BY user)

-- h11
SELECT toStartOfHour(time) AS hour, count() AS n, avg(duration)
FROM events WHERE country IN ('C1', 'C2', 'C9')
GROUP BY hour ORDER BY n DESC, hour LIMIT 10

-- h12
SELECT count(), sum(total > 100)
FROM (SELECT sum(price) OVER (PARTITION BY user ORDER BY time) AS total
FROM events WHERE event IN ('purchase', 'cart'))

-- h13
SELECT count()
FROM (SELECT DISTINCT user, product
FROM events WHERE event != 'view')

-- h14
SELECT splitByChar('@', mail)[2] AS host, count() AS n
FROM users WHERE user NOT IN (SELECT user
FROM events WHERE event = 'purchase')
GROUP BY host ORDER BY n DESC, host LIMIT 5

-- h15
SELECT phrase, min(url), count() AS n
FROM events WHERE phrase LIKE '%a%' AND referrer != ''
GROUP BY phrase ORDER BY n DESC, phrase LIMIT 10
