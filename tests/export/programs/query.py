"""Prints the rows of each argument's last statement, as DuckDB gives them."""
import json
import sys

import duckdb

print(json.dumps([duckdb.sql(script).fetchall() for script in sys.argv[1:]]))
