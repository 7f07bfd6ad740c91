create view pay as select Name, salary / 12 as Monthly, age > 30 as senior from emp where salary;
select * from pay order by name;
--> |Name|Monthly|senior|
--> |Alice|433.375000|1|
--> |Eve|416.665833|1|
--> |Fay Li|508.341667|1|
--> |alice|258.333333|0|
--> |bob|258.333333|0|
--> |Çelik|583.354167|1|
select NAME as who, round(monthly, 2), senior + 1 from pay where senior order by 1;
--> |who|round(monthly, 2)|senior + 1|
--> |Alice|433.38|2|
--> |Eve|416.67|2|
--> |Fay Li|508.34|2|
--> |Çelik|583.35|2|
create or replace view short (a, b) as select id, city from dept where city = "Oslo";
select * from short order by a;
--> |a|b|
--> |1|Oslo|
--> |4|Oslo|
create table report as select dept_id, avg(salary) as mean, count(*) as n, concat('d', dept_id) as label from emp group by dept_id;
select * from report order by dept_id;
--> |dept_id|mean|n|label|
--> |NULL|0.000000|1|NULL|
--> |1|3800.166667|3|d1|
--> |2|6550.175000|3|d2|
--> |3|4999.990000|1|d3|
create table if not exists report engine = InnoDB as select 1;
insert into report (DEPT_ID, `mean`, n, label) values (8, 1 / 3, '5', "x"), (9, default, 2 > 1 + 0, 'it\'s');
insert into report select id + 20, salary, age, name from emp where id < 3;
insert into report set dept_id = 30, n = 1, label = 12;
select * from report where dept_id > 7 order by dept_id;
--> |dept_id|mean|n|label|
--> |8|0.333333|5|x|
--> |9|NULL|1|it's|
--> |21|5200.500000|41|Alice|
--> |22|3100.000000|29|bob|
--> |30|NULL|1|12|
insert into emp (id, active, hired, salary) values (20, 1, '2024-05-06', 10 / 3), (21, false, '2024-5-7', '7.5');
insert into emp select id + 100, name, dept_id, boss, salary, bonus, age, hired, age > 40, code from emp where id < 3;
select id, active, hired, salary from emp where id > 10 order by id;
--> |id|active|hired|salary|
--> |20|1|2024-05-06|3.33|
--> |21|0|2024-05-07|7.50|
--> |101|1|2015-03-31|5200.50|
--> |102|0|2020-02-29|3100.00|
insert into dept values (1, 'again', null);
--> ERROR
update emp set salary = salary / 3, Active = 0 where id = 20 || id = 21;
delete from emp where id div 100;
select id, active, salary from emp where id > 10 order by id;
--> |id|active|salary|
--> |20|0|1.11|
--> |21|0|2.50|
drop view pay, short;
drop table if exists report, nothing;
select * from report;
--> ERROR
create table `Items` (`Id` bigint not null, label varchar(5) default 'x', cost decimal(6,2) default -1.5, ok boolean default true, at datetime, note text, primary key (id), key by_label (label)) engine = InnoDB default charset = utf8mb4 collate = utf8mb4_bin;
insert into Items (id, at) values (1, '2024-01-02 03:04:05'), (2, null);
insert into Items (id) values (1);
--> ERROR
insert into Items (id, label) values (3, 'too long');
--> ERROR
select * from Items order by id;
--> |Id|label|cost|ok|at|note|
--> |1|x|-1.50|1|2024-01-02 03:04:05|NULL|
--> |2|x|-1.50|1|NULL|NULL|
