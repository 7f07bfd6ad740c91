# /usr/share/doc/ursusd/docs/catalogs.md describes this file.
catalogs:
  - name: ursus
    type: local
    root: /var/lib/ursusd/data
