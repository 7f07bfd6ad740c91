"""Has Superset add the database at a URL, list its tables and run a chart's query, through its API."""

import json
import sys

from superset.app import create_app

client = create_app().test_client()
login = {"username": "admin", "password": "admin", "provider": "db"}
token = client.post("/api/v1/security/login", json=login).json["access_token"]


def api(path, body=None, method="GET"):
    headers = {"Authorization": f"Bearer {token}"}
    reply = client.open(
        f"/api/v1/{path}", method="POST" if body else method, json=body, headers=headers
    )
    assert reply.status_code in (200, 201), reply.text
    return reply.json


database = api("database/", {"database_name": sys.argv[2], "sqlalchemy_uri": sys.argv[1]})["id"]
tables = api(f"database/{database}/tables/?q=(schema_name:shop)")["result"]
described = api(f"database/{database}/table_metadata/?name=customer&schema=shop")
dataset = api("dataset/", {"database": database, "schema": "public", "table_name": "kinds"})["id"]
month = {
    "columnType": "BASE_AXIS",
    "expressionType": "SQL",
    "sqlExpression": "day",
    "label": "day",
    "timeGrain": "P1M",
}
total = {
    "expressionType": "SIMPLE",
    "aggregate": "SUM",
    "column": {"column_name": "exact"},
    "label": "total",
}
query = {
    "columns": [month, "flag"],
    "metrics": [total, "count"],
    "orderby": [[total, False]],
    "row_limit": 50,
}
query["filters"] = [{"col": "id", "op": ">", "val": 0}]
chart = api("chart/data", {"datasource": {"id": dataset, "type": "table"}, "queries": [query]})
api(f"dataset/{dataset}", method="DELETE")
print(json.dumps([tables, described["columns"], chart["result"][0]["data"]], sort_keys=True))
