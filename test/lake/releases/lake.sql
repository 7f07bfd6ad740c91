create user reader password 'reader';
create schema shop;
create table shop.sale (
	id serial primary key, day date not null, price numeric(10,2) check (price > 0), note varchar(20) default 'none',
	tags text[], extra jsonb, span interval, key uuid
) partition by list (day);
insert into shop.sale (day, price, tags, extra, span, key) values
	('2024-01-01', 1.50, '{a,b}', '{"k": 1}', '1 day', '00000000-0000-0000-0000-000000000001'),
	('2024-01-02', 2.25, null, null, null, null),
	('2024-01-02', 9.99, null, null, null, null);
delete from shop.sale where id = 3;
create table shop.as_parquet using parquet as select id, price, note from shop.sale;
create table shop.as_csv using csv as select id, price, note from shop.sale;
create table shop.as_ndjson using ndjson as select id, price, note from shop.sale;
create foreign table shop.outside () server ursus options (location 'shop/as_parquet.parquet', file_format 'parquet');
create table ice.public.as_iceberg as select id, price, note from shop.sale;
create view shop.total as select sum(price) as price from shop.sale;
create materialized view shop.days as select day, count(*) from shop.sale group by day;
create function shop.twice(n numeric) returns numeric language sql as 'select 2 * n';
create index by_day on shop.sale (day desc);
comment on table shop.sale is 'Sales';
comment on column shop.sale.price is 'With tax';
grant usage on schema shop to reader;
grant select on shop.total to reader;
