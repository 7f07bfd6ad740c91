name: bakery
profile: bakery

flags:
  send_anonymous_usage_stats: false

on-run-start:
  - create table if not exists public.build_log (model text, built_at timestamptz)

models:
  bakery:
    +persist_docs: {relation: true, columns: true}
    staging:
      +materialized: view
    marts:
      +materialized: table
      +post-hook: insert into public.build_log values ('{{ this.name }}', now())

seeds:
  bakery:
    raw_products:
      +column_types: {price: "numeric(8,2)"}
