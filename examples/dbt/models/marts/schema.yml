models:
  - name: product_revenue
    description: What each product has brought in.
    config:
      contract: {enforced: true}
      grants: {select: [pg_read_all_data]}
    columns:
      - {name: product, data_type: text, constraints: [{type: primary_key}]}
      - name: category
        data_type: text
        data_tests:
          - accepted_values:
              arguments: {values: [bread, pastry]}
      - {name: units, data_type: bigint, constraints: [{type: check, expression: units > 0}]}
      - {name: revenue, data_type: "numeric(12,2)", description: With tax., constraints: [{type: not_null}]}

unit_tests:
  - name: a_day_ends_at_midnight
    model: daily_revenue
    overrides:
      macros: {is_incremental: false}
    given:
      - input: ref('sales')
        rows:
          - {sold_at: "2025-03-01 00:00:00", amount: 1}
          - {sold_at: "2025-03-01 23:59:59", amount: 2}
          - {sold_at: "2025-03-02 00:00:00", amount: 4}
    expect:
      rows:
        - {day: "2025-03-01", sales: 2, revenue: 3}
        - {day: "2025-03-02", sales: 1, revenue: 4}
