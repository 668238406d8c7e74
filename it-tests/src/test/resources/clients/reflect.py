"""Drives PyMySQL, alone and under SQLAlchemy. Takes a port, and an empty database."""
import sys
import warnings
from datetime import date, datetime
from decimal import Decimal
from unittest import TestCase

import pymysql
import sqlalchemy as sa

# SQLAlchemy only warns of a type or a line of SHOW CREATE TABLE that it cannot read.
warnings.simplefilter("error", sa.exc.SAWarning)
check = TestCase()
port, database = sys.argv[1:]
engine = sa.create_engine(f"mysql+pymysql://default@127.0.0.1:{port}/{database}", future=True)

declared = sa.Table(
    "items",
    sa.MetaData(),
    sa.Column("id", sa.BigInteger, primary_key=True, autoincrement=False),
    sa.Column("name", sa.String(40), comment="What it's called"),
    sa.Column("price", sa.Numeric(10, 2)),
    sa.Column("day", sa.Date),
    sa.Column("seen", sa.DateTime),
)
declared.create(engine, checkfirst=True)
with engine.begin() as connection:
    connection.exec_driver_sql("CREATE VIEW dear AS SELECT id FROM items WHERE price > 10")

inspector = sa.inspect(engine)
check.assertIn(database, inspector.get_schema_names())
check.assertEqual((inspector.get_table_names(), inspector.get_view_names()), (["items"], ["dear"]))
check.assertFalse(inspector.has_table("absent"))
check.assertEqual([column["name"] for column in inspector.get_columns("dear")], ["id"])
items = sa.Table("items", sa.MetaData(), autoload_with=engine)
check.assertEqual(
    *(
        [(column.name, column.type.python_type, column.nullable, column.primary_key, column.comment) for column in table.c]
        for table in (items, declared)
    )
)
check.assertEqual((items.c.price.type.precision, items.c.price.type.scale), (10, 2))

rows = [
    (1, "it's é😀\\ 100%", Decimal("12.50"), date(1969, 7, 20), datetime(2024, 2, 29, 1, 2, 3)),
    (2, None, None, None, None),
]
with engine.begin() as connection:
    check.assertEqual(connection.execute(items.insert(), [dict(zip(items.c.keys(), row)) for row in rows]).rowcount, 2)
with engine.connect() as connection:
    check.assertEqual(connection.execute(items.select().order_by(items.c.id)).all(), rows)
    total = sa.select(sa.func.sum(items.c.price)).where(items.c.name == rows[0][1], items.c.day < date(1970, 1, 1))
    check.assertEqual(connection.scalar(total), Decimal("12.50"))

with pymysql.connect(
    host="127.0.0.1", port=int(port), user="default", database=database, binary_prefix=True,
    client_flag=pymysql.constants.CLIENT.MULTI_STATEMENTS, cursorclass=pymysql.cursors.SSCursor,
) as connection, connection.cursor() as cursor:
    many = [(number, f"item {number}") for number in range(3, 20_000)]
    check.assertEqual(cursor.executemany("INSERT INTO items (id, name) VALUES (%s, %s)", many), len(many))
    connection.commit()
    cursor.execute("SELECT id, name FROM items WHERE id > 2 ORDER BY id; SELECT hex(%s), hex(%s)", (b"\0'\\\xff", b"a"))
    check.assertTrue(list(cursor) == many)
    check.assertTrue(cursor.nextset())
    check.assertEqual(list(cursor), [("00275CFF", "61")])
    with check.assertRaisesRegex(pymysql.ProgrammingError, "1146"):
        cursor.execute("SELECT * FROM absent")

print("passed")
