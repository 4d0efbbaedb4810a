"""Writes the TPC-DS tables as Parquet, and the 99 queries, into a folder: tpcds.py SCALE FOLDER"""

import re
import sys
from pathlib import Path

import duckdb
import duckdb_extension_tpcds

scale, folder = float(sys.argv[1]), Path(sys.argv[2])
extension = next(Path(next(iter(duckdb_extension_tpcds.__path__))).rglob("tpcds.duckdb_extension"))
database = duckdb.connect(folder / "generated.db")
database.load_extension(str(extension))
database.execute(f"CALL dsdgen(sf = {scale})")
for (table,) in database.execute("SHOW TABLES").fetchall():
    database.table(table).write_parquet(str(folder / f"{table}.parquet"))
for number, query in database.execute("FROM tpcds_queries()").fetchall():
    # Spark quotes names with backticks.
    (folder / f"q{number:02}.sql").write_text(re.sub(r'"([^"]*)"', r"`\1`", query))
database.close()
(folder / "generated.db").unlink()
