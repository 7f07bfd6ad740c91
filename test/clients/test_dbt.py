"""dbt's commands leave ursusd as they leave PostgreSQL, on the example project."""

import json
import random
import shutil
import sys
from pathlib import Path

from endpoint import ROOT

DBT = Path(sys.executable).with_name("dbt")
MODELS = ["sales", "daily_revenue", "sale_log", "sales_by_batch", "product_revenue", "best_sellers"]


def state(server, schema="bakery"):
    rows = [sorted(server.sql(f"select * from {schema}.{model}")) for model in MODELS]
    history = f"select id, price, dbt_valid_to is null from {schema}.product_history order by 1, 2"
    objects = f"""select relname, relkind, obj_description(oid), relacl::text, relhasindex from pg_class
        where relnamespace = '{schema}'::regnamespace and relkind <> 'i' order by 1"""
    return rows, server.sql(history), server.sql(objects)


def change_sources(project):
    """Adds a sale, changes a price and gives a model another column."""
    with (project / "seeds/raw_sales.csv").open("a") as sales:
        sales.write("9,4,5,2025-03-04 08:00:00\n")
    for name, old, new in [
        ("seeds/raw_products.csv", "2.95", "3.10"),
        ("models/marts/sales.sql", "select sale_id,", "select sale_id, price,"),
    ]:
        (project / name).write_text((project / name).read_text().replace(old, new))


def test_commands(same, tmp_path):
    def work(server):
        project = shutil.copytree(ROOT / "examples/dbt", tmp_path / str(server.port))

        def dbt(command, **variables):
            return server.run(DBT, *command.split(), cwd=project, env=variables)

        dbt("build")
        states = [state(server)]
        change_sources(project)
        for command in "seed", "run", "snapshot", "test", "source freshness":
            dbt(command)
        states.append(state(server))
        dbt("build --full-refresh")
        dbt("docs generate")
        catalog = json.loads((project / "target/catalog.json").read_text())["nodes"]
        documented = {
            name: (node["metadata"], list(node["columns"])) for name, node in catalog.items()
        }
        shown = json.loads(dbt("show --quiet --output json --select best_sellers"))
        shutil.copytree(project / "target", project / "built")
        dbt("clone --state built", DBT_SCHEMA="cloned")
        return [*states, state(server), state(server, "cloned")], documented, shown

    states, _, shown = same(work)
    assert [len(rows[0]) for rows, _, _ in states] == [8, 9, 9, 9]
    assert len(shown["show"]) == 2


def test_threads_rebuild_a_web_of_models(ursus, tmp_path):
    """Each swap drops the views over the old table, while other threads swap what they also read."""
    project = shutil.copytree(ROOT / "examples/dbt", tmp_path / "web")
    chance, sums = random.Random(1), {f"m{n}": n for n in range(8)}
    texts = {name: f"select {n} as n" for name, n in sums.items()}
    for n in range(8, 40):
        a, b = chance.sample(sorted(sums), 2)
        sums[f"m{n}"] = sums[a] + sums[b]
        texts[f"m{n}"] = (
            f"select a.n + b.n as n from {{{{ ref('{a}') }}}} a, {{{{ ref('{b}') }}}} b"
        )
    for name, text in texts.items():
        kind = chance.choice(["'table'", "'view'", "'view'", "'incremental', unique_key='n'"])
        config = f"materialized={kind}, tags='web', grants={{'select': ['pg_read_all_data']}}"
        (project / f"models/marts/{name}.sql").write_text(f"{{{{ config({config}) }}}} {text}")
    for options in [], [], ["--full-refresh"]:
        ursus.run(
            DBT, "run", "--select", "tag:web", *options, cwd=project, env={"DBT_SCHEMA": "web"}
        )
        assert {name: ursus.sql(f"table web.{name}") for name in sums} == {
            k: [(n,)] for k, n in sums.items()
        }
    assert ursus.sql("select count(*) from build_log where model ~ '^m\\d'") == [(120,)]
