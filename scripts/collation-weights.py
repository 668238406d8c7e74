#!/usr/bin/env python3
"""Writes the weight tables of Weft's collations, as a MySQL 8 server reports them.

Usage: scripts/collation-weights.py mysql --socket=... --user=root
The arguments are the command of a client. Stored rows were placed by these weights, so a table must never change.
WeightTable describes the format.
"""
import gzip
import pathlib
import subprocess
import sys

FOLDER = pathlib.Path(__file__).parent.parent / "block/src/main/resources/dev/weft/block/collation"
CODE_POINTS = """
    WITH RECURSIVE digit(d) AS (SELECT 0 UNION ALL SELECT d + 1 FROM digit WHERE d < 255)
    SELECT a.d * 65536 + b.d * 256 + c.d AS point FROM digit a, digit b, digit c WHERE a.d <= 16"""


def weights(collation):
    """Each code point's weights, of one byte in latin1 and otherwise of two."""
    charset = collation.split("_")[0]
    digits = 2 if charset == "latin1" else 4
    query = f"""
        SELECT point, HEX(WEIGHT_STRING(CONVERT(CHAR(point USING utf32) USING {charset}) COLLATE {collation}))
        FROM ({CODE_POINTS}) AS points WHERE point NOT BETWEEN 0xD800 AND 0xDFFF ORDER BY point"""
    rows = subprocess.run([*sys.argv[1:], "-N", "-B", "-e", query], check=True, capture_output=True, text=True).stdout
    for row in rows.splitlines():
        point, text = row.split("\t")
        yield int(point), [int(text[at : at + digits], 16) for at in range(0, len(text), digits)]


def level(every, index):
    """A weight of 0 parts the levels."""
    for point, row in every:
        parts = [[]]
        for weight in row:
            if weight:
                parts[-1].append(weight)
            else:
                parts.append([])
        yield point, parts[index]


def write(name, every):
    runs = []
    for point, row in every:
        if runs:
            first, count, step, base = runs[-1]
            if point == first + count and len(row) == len(base) and row[:-1] == base[:-1]:
                distance = row[-1] - base[-1] if row else 0
                if distance == step * count or (count == 1 and distance == 1):
                    runs[-1] = first, count + 1, min(distance, 1), base
                    continue
        runs.append((point, 1, 0, row))
    text = "".join(" ".join(f"{number:x}" for number in (count, step, *base)) + "\n" for _, count, step, base in runs)
    (FOLDER / f"{name}.gz").write_bytes(gzip.compress(text.encode(), mtime=0))


FOLDER.mkdir(parents=True, exist_ok=True)
write("general", weights("utf8mb4_general_ci"))
write("swedish", weights("latin1_swedish_ci"))
write("uca400", weights("utf8mb4_unicode_ci"))
write("uca520", weights("utf8mb4_unicode_520_ci"))
levels = list(weights("utf8mb4_0900_as_cs"))
for number in range(3):
    write(f"uca900_{number + 1}", level(levels, number))
