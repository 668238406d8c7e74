"""Takes a TCP port, the value of use_mpp_engine, and a table."""
import sys

from clickhouse_driver import Client, errors

port, engine, table = sys.argv[1:]
client = Client("127.0.0.1", int(port), compression="lz4", settings={"server_side_params": True})
client.execute(f"SET use_mpp_engine = {engine}, distributed_product_mode = 'global'")
client.execute(f"INSERT INTO {table} VALUES", [(n, f"it's {n}", None) for n in range(3000)])

print(client.execute(f"SELECT id, name FROM {table} WHERE id = {{id:Int32}}", {"id": 7}))
print(client.execute(f"SELECT sum(id) FROM {table} WHERE id < 0"))

endless = f"SELECT max(a.id + b.id + c.id + d.id) FROM {table} a, {table} b, {table} c, {table} d"
for rows, _ in client.execute_with_progress(endless):
    if rows > 0:
        print("progress")
        break
client.cancel()
print("cancelled")
print(client.connection.ping())

try:
    client.execute("SELECT * FROM clients.absent")
except errors.ServerException as failure:
    print(failure.code)
print(client.execute(f"SELECT count(*) FROM {table}"))
