"""Drives MariaDB's ODBC driver. Takes a port, and an empty database."""
import sys
from datetime import date, datetime
from decimal import Decimal
from unittest import TestCase

import pyodbc

check = TestCase()
port, database = sys.argv[1:]
connection = pyodbc.connect(driver="MariaDB Unicode", server="127.0.0.1", port=port, uid="default", database=database)
cursor = connection.cursor()


def rows(result):
    return [tuple(row) for row in result]


cursor.execute(
    "CREATE TABLE items (id BIGINT NOT NULL PRIMARY KEY, name VARCHAR(40), price DECIMAL(10, 2),"
    " weight DOUBLE, day DATE, seen DATETIME)"
)
check.assertEqual([(table.table_name, table.table_type) for table in cursor.tables(catalog=database)], [("items", "TABLE")])
columns = cursor.columns("items", catalog=database).fetchall()
check.assertEqual(
    [(column.column_name, column.data_type, column.nullable) for column in columns if column.column_name != "name"],
    [
        ("id", pyodbc.SQL_BIGINT, 0),
        ("price", pyodbc.SQL_DECIMAL, 1),
        ("weight", pyodbc.SQL_DOUBLE, 1),
        ("day", pyodbc.SQL_TYPE_DATE, 1),
        ("seen", pyodbc.SQL_TYPE_TIMESTAMP, 1),
    ],
)
check.assertEqual((columns[2].column_size, columns[2].decimal_digits), (10, 2))
check.assertEqual([key.column_name for key in cursor.primaryKeys("items", catalog=database)], ["id"])
check.assertEqual([index.column_name for index in cursor.statistics("items", catalog=database)], ["id"])
check.assertEqual(rows(cursor.foreignKeys("items", catalog=database)), [])
check.assertEqual(rows(cursor.procedures(catalog=database)), [])

items = [
    (1, "it's é😀\\", Decimal("12.50"), 0.1, date(1969, 7, 20), datetime(2024, 2, 29, 1, 2, 3)),
    (2, None, None, None, None, None),
    (2**62, "x" * 40, Decimal("-0.01"), 1e300, date(2024, 2, 29), datetime(2000, 1, 1)),
]
cursor.executemany("INSERT INTO items VALUES (?, ?, ?, ?, ?, ?)", items)
connection.commit()
check.assertEqual(rows(cursor.execute("SELECT * FROM items WHERE id > ? ORDER BY id LIMIT ?", 0, 10)), items)
sought = "SELECT id FROM items WHERE id = ? AND name = ? AND price = ? AND weight = ? AND day = ? AND seen = ?"
check.assertEqual(rows(cursor.execute(sought, items[0])), [(1,)])
check.assertEqual(rows(cursor.execute("SELECT sum(price), count(*) FROM items")), [(Decimal("12.49"), 3)])
with check.assertRaisesRegex(pyodbc.ProgrammingError, "42S02"):
    cursor.execute("SELECT * FROM absent WHERE id = ?", 1)

connection.close()
print("passed")
