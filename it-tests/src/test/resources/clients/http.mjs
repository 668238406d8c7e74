// Takes a URL, the value of use_mpp_engine, and a table.
import { createClient } from '@clickhouse/client'

const [url, engine, table] = process.argv.slice(2)
const client = createClient({
  url,
  clickhouse_settings: { use_mpp_engine: engine },
  compression: { request: true, response: true },
  log: { level: 127 },
})

console.log(String((await client.ping()).success))
await client.insert({ table, format: 'JSONEachRow', values: [{ id: 1, name: 'a', weight: 1 }, { id: 2, name: 'b' }] })
const result = await client.query({ query: `SELECT * FROM ${table} WHERE name = {name:String}`, query_params: { name: 'b' } })
console.log(JSON.stringify((await result.json()).data))
await client.query({ query: 'SELECT * FROM clients.absent' }).catch((error) => console.log(String(error.code)))
await client.close()
