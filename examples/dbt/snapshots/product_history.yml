snapshots:
  - name: product_history
    relation: ref('raw_products')
    config: {unique_key: id, strategy: check, check_cols: [price], hard_deletes: invalidate}
