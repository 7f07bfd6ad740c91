sources:
  - name: builds
    schema: public
    tables:
      - name: build_log
        config:
          loaded_at_field: built_at
          freshness: {error_after: {count: 1, period: day}}

models:
  - name: stg_sales
    description: One row for each sale.
    config: {event_time: sold_at}
    columns:
      - name: sale_id
        description: The till's number for it.
        data_tests: [unique, not_null]
      - name: product_id
        data_tests:
          - relationships:
              arguments: {to: ref('raw_products'), field: id}
