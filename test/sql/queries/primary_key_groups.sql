-- Grouping by a primary key lets the table's other columns be selected.
create table shop (id int, region int, name varchar(9), notes json, primary key (id, region));
--> CREATE TABLE
create table sale (shop int, amount int);
--> CREATE TABLE
insert into shop values (1, 1, 'a', '{"k": 1}'), (2, 1, null, null);
--> INSERT 0 2
insert into sale values (1, 5), (1, 6), (3, 7);
--> INSERT 0 3
select s.*, sum(amount) from shop s left join sale on shop = id group by region, id;
--> id:int4 | region:int4 | name:varchar(9) | notes:json | sum:int8
--> 1 | 1 | a | {"k": 1} | 11
--> 2 | 1 | NULL | NULL | NULL
select name, count(*) from shop right join sale on shop = id group by id, region having name is distinct from 'b' order by name;
--> name:varchar(9) | count:int8
--> a | 2
--> NULL | 1
select name, amount, (select name || '!') from shop, sale group by id, region, rollup (amount);
--> name:varchar(9) | amount:int4 | ?column?:text
--> NULL | 5 | NULL
--> NULL | 6 | NULL
--> NULL | 7 | NULL
--> NULL | NULL | NULL
--> a | 5 | a!
--> a | 6 | a!
--> a | 7 | a!
--> a | NULL | a!
select name from shop group by id;
--> ERROR 42803: column "shop.name" must appear in the GROUP BY clause or be used in an aggregate function
select name from shop group by id, rollup (region);
--> ERROR 42803: column "shop.name" must appear in the GROUP BY clause or be used in an aggregate function
select b.name from shop a, shop b group by a.id, a.region;
--> ERROR 42803: column "b.name" must appear in the GROUP BY clause or be used in an aggregate function
select name from (table shop) s group by id, region;
--> ERROR 42803: column "s.name" must appear in the GROUP BY clause or be used in an aggregate function
