"""Uses clickhouse-connect with its defaults. The arguments are the port, the engine and a table."""
import sys

import clickhouse_connect
import pandas

port, engine, table = sys.argv[1:]
client = clickhouse_connect.get_client(host="127.0.0.1", port=int(port), settings={"use_mpp_engine": engine})
print(client.protocol_version, client.command("SELECT value FROM system.settings WHERE name = 'use_mpp_engine'"))

client.insert(table, [[1, "a", 0.5], [2, "\u00e9", None]], column_names=["id", "name", "weight"])
# Many LZ4 blocks, each of which depends on the one before.
many = pandas.DataFrame({"id": range(3, 200_001), "name": "n", "weight": 1.0})
client.insert_df(table, many)

frame = client.query_df(f"SELECT * FROM {table} ORDER BY id")
print(len(frame), frame["id"].sum(), frame["weight"].isna().sum(), frame["name"][1] == "\u00e9")
print(list(client.query(f"SELECT * FROM {table} LIMIT 0").column_names), len(client.query_df(f"SELECT * FROM {table} WHERE id < 0")))
zoned = client.query(f"SELECT toDateTime(id, 'Asia/Tokyo') FROM {table} WHERE id = {{id:Int32}}", parameters={"id": 2})
print(zoned.first_row[0].isoformat())

explained = client.command(f"EXPLAIN SELECT count() FROM {table}", settings={"use_mpp_engine": 1})
print(str(explained).startswith("Stage 0"))
