// Takes a port, and an empty database.
import assert from 'node:assert/strict'
import mysql from 'mysql2/promise'

const [port, database] = process.argv.slice(2)
const connection = await mysql.createConnection({
  host: '127.0.0.1', port, database, user: 'default',
  timezone: 'Z', multipleStatements: true, supportBigNumbers: true,
})
const query = async (...request) => (await connection.query(...request))[0]
const execute = async (...request) => (await connection.execute(...request))[0]

await query(`CREATE TABLE items (id BIGINT NOT NULL PRIMARY KEY, name VARCHAR(40), price DECIMAL(10, 2),
  weight DOUBLE, sold BOOLEAN, seen DATETIME(3))`)
assert.deepEqual(await query('SHOW TABLES'), [{ [`Tables_in_${database}`]: 'items' }])
assert.deepEqual(
  await execute('SELECT column_name AS name FROM information_schema.columns WHERE table_schema = ? AND column_key = ?', [database, 'PRI']),
  [{ name: 'id' }])

const seen = new Date('2024-02-29T01:02:03.004Z')
const items = [
  { id: 1, name: "it's é😀\\", price: '12.50', weight: 0.1, sold: 1, seen },
  { id: 2, name: null, price: null, weight: null, sold: null, seen: null },
  { id: '9007199254740993', name: '', price: '-0.01', weight: 1e300, sold: 0, seen },
]
const inserted = await execute('INSERT INTO items VALUES (?, ?, ?, ?, ?, ?)', [1, items[0].name, 12.5, 0.1, true, seen])
assert.equal(inserted.affectedRows, 1)
assert.equal((await query('INSERT INTO items VALUES ?', [items.slice(1).map(Object.values)])).affectedRows, 2)

for (const run of [query, execute]) {
  assert.deepEqual(await run('SELECT * FROM items WHERE id > ? ORDER BY id LIMIT ?', [0, 10]), items)
  assert.deepEqual(await run('SELECT id FROM items WHERE name = ? AND seen = ? AND price = ?', [items[0].name, seen, 12.5]), [{ id: 1 }])
  assert.deepEqual(await run('SELECT hex(?) AS digits', [Buffer.from([0, 39, 92, 255])]), [{ digits: '00275CFF' }])
  await assert.rejects(run('SELECT * FROM absent'), { code: 'ER_NO_SUCH_TABLE', sqlState: '42S02' })
}
assert.deepEqual(await query('SELECT 1 AS a; SELECT 2 AS b'), [[{ a: 1 }], [{ b: 2 }]])

await connection.end()
console.log('passed')
