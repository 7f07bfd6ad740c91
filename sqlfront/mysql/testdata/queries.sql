select * from dept order by id;
--> |id|name|city|
--> |1|Sales|Oslo|
--> |2|R&D|Zürich|
--> |3|Legal|NULL|
--> |4|Empty|Oslo|
select * from emp order by id;
--> |id|name|dept_id|boss|salary|bonus|age|hired|active|code|
--> |1|Alice|1|NULL|5200.50|0.15|41|2015-03-31|1|12|
--> |2|bob|1|1|3100.00|NULL|29|2020-02-29|1|7x|
--> |3|Çelik|2|1|7000.25|2.5|35|2018-12-31|0|abc|
--> |4|Dana |2|3|NULL|0|NULL|NULL|NULL|NULL|
--> |5|Eve|3|3|4999.99|-1.25|52|2021-01-03|1|0|
--> |6|NULL|NULL|1|0.00|1000|18|2024-01-01|0||
--> |7|alice|1|2|3100.00|3.5|29|2016-01-01|1|-3.5|
--> |8|Fay Li|2|3|6100.10|0.5|47|2023-07-15|1|1e2|
select `e`.`name`, e.`SALARY`, Age from `emp` `e` where `ID` < 3 order by ID;
--> |name|SALARY|Age|
--> |Alice|5200.50|41|
--> |bob|3100.00|29|
select d.*, 1 + 1, 'text', null, id+1 from dept d order by id;
--> |id|name|city|1 + 1|text|NULL|id+1|
--> |1|Sales|Oslo|2|text|NULL|2|
--> |2|R&D|Zürich|2|text|NULL|3|
--> |3|Legal|NULL|2|text|NULL|4|
--> |4|Empty|Oslo|2|text|NULL|5|
select 1 as `a b`, 2 'c', 3 "d", 4 e from dual;
--> |a b|c|d|e|
--> |1|2|3|4|
select id from emp order by id limit 2, 3;
--> |id|
--> |3|
--> |4|
--> |5|
select id from emp order by id limit 3 offset 6;
--> |id|
--> |7|
--> |8|
select id from emp order by id limit 6, 18446744073709551615;
--> |id|
--> |7|
--> |8|
select id from emp order by id limit 0;
--> |id|
select id, age from emp order by age, id;
--> |id|age|
--> |4|NULL|
--> |6|18|
--> |2|29|
--> |7|29|
--> |3|35|
--> |1|41|
--> |8|47|
--> |5|52|
select id, age from emp order by age desc, id desc;
--> |id|age|
--> |5|52|
--> |8|47|
--> |1|41|
--> |3|35|
--> |7|29|
--> |2|29|
--> |6|18|
--> |4|NULL|
select id from emp order by salary is null, salary desc, id;
--> |id|
--> |3|
--> |8|
--> |1|
--> |5|
--> |2|
--> |7|
--> |6|
--> |4|
select id, age * 2 as twice from emp order by TWICE, id;
--> |id|twice|
--> |4|NULL|
--> |6|36|
--> |2|58|
--> |7|58|
--> |3|70|
--> |1|82|
--> |8|94|
--> |5|104|
select id, age as years from emp order by years % 10, -id;
--> |id|years|
--> |4|NULL|
--> |1|41|
--> |5|52|
--> |3|35|
--> |8|47|
--> |6|18|
--> |7|29|
--> |2|29|
select id, -age as age from emp order by age, id;
--> |id|age|
--> |4|NULL|
--> |5|-52|
--> |8|-47|
--> |1|-41|
--> |3|-35|
--> |2|-29|
--> |7|-29|
--> |6|-18|
select id, name from emp order by 2 desc, 1;
--> |id|name|
--> |3|Çelik|
--> |2|bob|
--> |7|alice|
--> |8|Fay Li|
--> |5|Eve|
--> |4|Dana |
--> |1|Alice|
--> |6|NULL|
select distinct dept_id from emp order by dept_id;
--> |dept_id|
--> |NULL|
--> |1|
--> |2|
--> |3|
select distinct age > 30 as old from emp order by age > 30;
--> |old|
--> |NULL|
--> |0|
--> |1|
select distinct salary / 3 from emp order by 1;
--> |salary / 3|
--> |NULL|
--> |0.000000|
--> |1033.333333|
--> |1666.663333|
--> |1733.500000|
--> |2033.366667|
--> |2333.416667|
select count(*), count(1), count(age), count(distinct age), count(distinct dept_id, age), count(null) from emp;
--> |count(*)|count(1)|count(age)|count(distinct age)|count(distinct dept_id, age)|count(null)|
--> |8|8|7|6|5|0|
select sum(salary), avg(salary), min(salary), max(salary), sum(age), avg(age), sum(bonus), avg(bonus) from emp;
--> |sum(salary)|avg(salary)|min(salary)|max(salary)|sum(age)|avg(age)|sum(bonus)|avg(bonus)|
--> |29500.84|4214.405714|0.00|7000.25|251|35.8571|1005.4|143.62857142857143|
select sum(age > 30), avg(age > 30), sum(active), max(active), sum(name = 'bob'), sum(code), avg(distinct age), sum(distinct age) from emp;
--> |sum(age > 30)|avg(age > 30)|sum(active)|max(active)|sum(name = 'bob')|sum(code)|avg(distinct age)|sum(distinct age)|
--> |4|0.5714|5|1|1|115.5|37.0000|222|
select sum(qty), sum(qty * price), avg(price), sum(price) / count(*), sum(qty) / sum(price), avg(qty) from sale;
--> |sum(qty)|sum(qty * price)|avg(price)|sum(price) / count(*)|sum(qty) / sum(price)|avg(qty)|
--> |2000000024|3000000157.598|25.2464286|22.0906250|11317018.1016|285714289.1429|
select sum(salary), avg(age), count(*), max(name), group_concat(name), bit_or(id), bit_and(id) from emp where id > 99;
--> |sum(salary)|avg(age)|count(*)|max(name)|group_concat(name)|bit_or(id)|bit_and(id)|
--> |NULL|NULL|0|NULL|NULL|0|18446744073709551615|
select dept_id, round(100 * sum(salary > 4000) / count(*), 1) as pct, sum(active) / count(*) * 100 as raw from emp group by dept_id order by 1;
--> |dept_id|pct|raw|
--> |NULL|0.0|0.0000|
--> |1|33.3|100.0000|
--> |2|66.7|33.3333|
--> |3|100.0|100.0000|
select dept_id, round(avg(salary), 2), avg(salary) * 12 as yearly, avg(salary) / avg(age) as ratio from emp group by dept_id order by 1;
--> |dept_id|round(avg(salary), 2)|yearly|ratio|
--> |NULL|0.00|0.000000|0.0000000000|
--> |1|3800.17|45602.000000|115.1565656565|
--> |2|6550.18|78602.100000|159.7603658537|
--> |3|4999.99|59999.880000|96.1536538462|
select sum(if(age > 30, salary, 0)), sum(case when active then 1 else 0 end), count(if(age > 30, 1, null)), sum(if(age > 99, salary, 0)) from emp;
--> |sum(if(age > 30, salary, 0))|sum(case when active then 1 else 0 end)|count(if(age > 30, 1, null))|sum(if(age > 99, salary, 0))|
--> |23300.84|5|4|0.00|
select round(std(age), 3), round(stddev(salary), 3), round(stddev_samp(age), 3), round(variance(age), 3), round(var_samp(bonus), 3), round(var_pop(age), 3) from emp;
--> |round(std(age), 3)|round(stddev(salary), 3)|round(stddev_samp(age), 3)|round(variance(age), 3)|round(var_samp(bonus), 3)|round(var_pop(age), 3)|
--> |10.855|2176.213|11.725|117.837|142602.695|117.837|
select bit_and(id | 8), bit_or(id), bit_xor(id) from emp;
--> |bit_and(id | 8)|bit_or(id)|bit_xor(id)|
--> |8|15|8|
select dept_id, group_concat(name order by id), group_concat(id order by id desc separator ' + ') as b from emp group by dept_id order by 1;
--> |dept_id|group_concat(name order by id)|b|
--> |NULL|NULL|6|
--> |1|Alice,bob,alice|7 + 2 + 1|
--> |2|Çelik,Dana ,Fay Li|8 + 4 + 3|
--> |3|Eve|5|
select group_concat(distinct age order by age), group_concat(distinct qty order by qty desc separator '') as b from emp, sale;
--> |group_concat(distinct age order by age)|b|
--> |18,29,35,41,47,52|2000000000117530-2|
select group_concat(id, ':', salary order by salary, id), group_concat(name order by 1) from emp;
--> |group_concat(id, ':', salary order by salary, id)|group_concat(name order by 1)|
--> |6:0.00,2:3100.00,7:3100.00,5:4999.99,1:5200.50,8:6100.10,3:7000.25|Alice,Dana ,Eve,Fay Li,alice,bob,Çelik|
select dept_id as d, count(*) as n from emp group by d having n > 1 order by n desc, d;
--> |d|n|
--> |1|3|
--> |2|3|
select dept_id, sum(salary) total from emp group by dept_id having total > 5000 and count(*) > 1 order by total;
--> |dept_id|total|
--> |1|11400.50|
--> |2|13100.35|
select dept_id, sum(salary) as salary from emp group by dept_id having salary > 12000 order by 1;
--> |dept_id|salary|
--> |2|13100.35|
select dept_id, max(age) as age from emp group by dept_id having min(age) < 30 order by 1;
--> |dept_id|age|
--> |NULL|18|
--> |1|41|
select dept_id + 1 as dept_id, count(*) from emp group by dept_id having dept_id = 1 order by 1;
--> |dept_id|count(*)|
--> |2|3|
select id, salary * 12 as yearly from emp having yearly > 60000 order by id;
--> |id|yearly|
--> |1|62406.00|
--> |3|84003.00|
--> |8|73201.20|
select id, age + 1 as next from emp where active having next < 45 order by id;
--> |id|next|
--> |1|42|
--> |2|30|
--> |7|30|
select count(*) as n from emp having n > 3;
--> |n|
--> |8|
select age > 30 as old, count(*) from emp group by old order by old;
--> |old|count(*)|
--> |NULL|1|
--> |0|3|
--> |1|4|
select if(age > 30, 'old', 'young') as band, avg(salary) from emp group by 1 order by 1;
--> |band|avg(salary)|
--> |old|5825.210000|
--> |young|2066.666667|
select floor(age / 10) * 10 as decade, count(*) from emp group by decade order by decade;
--> |decade|count(*)|
--> |NULL|1|
--> |10|1|
--> |20|2|
--> |30|1|
--> |40|2|
--> |50|1|
select year(hired) % 2, count(*) from emp group by year(hired) % 2 order by 1;
--> |year(hired) % 2|count(*)|
--> |NULL|1|
--> |0|4|
--> |1|3|
select dept_id, count(*) from emp group by dept_id order by sum(salary) desc, dept_id;
--> |dept_id|count(*)|
--> |2|3|
--> |1|3|
--> |3|1|
--> |NULL|1|
select d.id, d.name, count(e.id) from dept d left join emp e on e.dept_id = d.id group by d.id order by 1;
--> |id|name|count(e.id)|
--> |1|Sales|3|
--> |2|R&D|3|
--> |3|Legal|1|
--> |4|Empty|0|
select active, count(*) from emp group by active order by active;
--> |active|count(*)|
--> |NULL|1|
--> |0|2|
--> |1|5|
select region, sum(price) from sale group by region with rollup;
--> |region|sum(price)|
--> |east|107.902|
--> |north|21.823|
--> |south|47.000|
--> |NULL|176.725|
select region, emp_id, count(*), sum(qty) from sale group by region, emp_id with rollup;
--> |region|emp_id|count(*)|sum(qty)|
--> |east|3|1|-2|
--> |east|7|1|11|
--> |east|NULL|2|9|
--> |north|1|1|3|
--> |north|2|1|7|
--> |north|3|1|2000000000|
--> |north|NULL|3|2000000010|
--> |south|1|2|5|
--> |south|5|1|NULL|
--> |south|NULL|3|5|
--> |NULL|NULL|8|2000000024|
select ifnull(region, 'all') as label, avg(price) from sale group by region with rollup;
--> |label|avg(price)|
--> |east|53.9510000|
--> |north|7.2743333|
--> |south|23.5000000|
--> |all|25.2464286|
select year(sold) as y, count(*) from sale where sold is not null group by y with rollup;
--> |y|count(*)|
--> |2023|1|
--> |2024|5|
--> |2025|1|
--> |NULL|7|
select region, count(*) as n from sale group by 1 with rollup having n > 2;
--> |region|n|
--> |north|3|
--> |south|3|
--> |NULL|8|
select e.name, d.name from emp e join dept d on d.id = e.dept_id order by e.id;
--> |name|name|
--> |Alice|Sales|
--> |bob|Sales|
--> |Çelik|R&D|
--> |Dana |R&D|
--> |Eve|Legal|
--> |alice|Sales|
--> |Fay Li|R&D|
select e.id, d.city from emp e left outer join dept d on d.id = e.dept_id and d.city is not null order by e.id;
--> |id|city|
--> |1|Oslo|
--> |2|Oslo|
--> |3|Zürich|
--> |4|Zürich|
--> |5|NULL|
--> |6|NULL|
--> |7|Oslo|
--> |8|Zürich|
select e.id, d.id from emp e right join dept d on d.id = e.dept_id order by 2, 1;
--> |id|id|
--> |1|1|
--> |2|1|
--> |7|1|
--> |3|2|
--> |4|2|
--> |8|2|
--> |5|3|
--> |NULL|4|
select count(*) from emp, dept, sale where emp.dept_id = dept.id and sale.emp_id = emp.id;
--> |count(*)|
--> |8|
select count(*) from emp cross join dept;
--> |count(*)|
--> |32|
select count(*) from emp join dept;
--> |count(*)|
--> |32|
select count(*) from emp cross join dept on dept.id = dept_id straight_join sale on emp_id = emp.id;
--> |count(*)|
--> |8|
select * from dept join (select id as ID, age from emp) e using (Id) order by 1;
--> |id|name|city|age|
--> |1|Sales|Oslo|41|
--> |2|R&D|Zürich|29|
--> |3|Legal|NULL|35|
--> |4|Empty|Oslo|NULL|
select * from (select id, city from dept) d right join (select age, id from emp) e using (id) order by id;
--> |id|age|city|
--> |1|41|Oslo|
--> |2|29|Zürich|
--> |3|35|NULL|
--> |4|NULL|Oslo|
--> |5|52|NULL|
--> |6|18|NULL|
--> |7|29|NULL|
--> |8|47|NULL|
select * from (select id, city from dept) d natural left join (select id, age from emp where id > 2) e order by id;
--> |id|city|age|
--> |1|Oslo|NULL|
--> |2|Zürich|NULL|
--> |3|NULL|35|
--> |4|Oslo|NULL|
select count(*) from emp e left join (dept d join sale s on s.id = d.id) on d.id = e.dept_id;
--> |count(*)|
--> |8|
select count(*) from dept d, emp e left join sale s on s.emp_id = e.id where d.id = e.dept_id;
--> |count(*)|
--> |10|
select e.id from emp e use index (primary) join sale s on e.code = s.qty order by 1;
--> |id|
--> |2|
--> |3|
--> |5|
--> |6|
select id from emp where salary > (select avg(salary) from emp) order by id;
--> |id|
--> |1|
--> |3|
--> |5|
--> |8|
select id, (select count(*) from sale where emp_id = emp.id) as sales, (select max(price) from sale s where s.emp_id = emp.id) / 3 as third from emp order by id;
--> |id|sales|third|
--> |1|3|14.0000000|
--> |2|1|0.1110000|
--> |3|2|33.3750000|
--> |4|0|NULL|
--> |5|1|NULL|
--> |6|0|NULL|
--> |7|1|2.5923333|
--> |8|0|NULL|
select id from dept d where not exists (select 1 from emp where dept_id = d.id);
--> |id|
--> |4|
select id, exists (select * from sale where emp_id = emp.id) as sold, id in (select boss from emp) as leads from emp order by id;
--> |id|sold|leads|
--> |1|1|1|
--> |2|1|1|
--> |3|1|1|
--> |4|0|NULL|
--> |5|1|NULL|
--> |6|0|NULL|
--> |7|1|NULL|
--> |8|0|NULL|
select id from emp where id not in (select boss from emp);
--> |id|
select id from emp where salary >= all (select salary from emp where dept_id = 1) or age = any (select 18) order by id;
--> |id|
--> |1|
--> |3|
--> |6|
--> |8|
select id from emp where (dept_id, age) in (select dept_id, max(age) from emp group by dept_id) order by id;
--> |id|
--> |1|
--> |5|
--> |8|
select id from emp where (dept_id, age) = (select 1, 29) order by id;
--> |id|
--> |2|
--> |7|
select id from emp where name in (select 'Dana' union select 'bob') order by id;
--> |id|
--> |2|
--> |4|
select (select id from emp);
--> ERROR
select t.Half * 3 as a, t.half / 2 as b from (select id / 3 as half from dept group by id) t order by 1;
--> |a|b|
--> |0.9999|0.16665000|
--> |2.0001|0.33335000|
--> |3.0000|0.50000000|
--> |3.9999|0.66665000|
select total / n as mean from (select sum(salary * 1.5) total, count(*) n from emp) t;
--> |mean|
--> |5531.4075000|
select big + 1 from (select salary > 5000 as big from emp where id < 4) t;
--> |big + 1|
--> |1|
--> |2|
--> |2|
with per as (select dept_id, sum(salary) as total from emp group by dept_id) select dept_id, total / (select sum(total) from per) as share from per order by 1;
--> |dept_id|share|
--> |NULL|0.000000|
--> |1|0.386447|
--> |2|0.444067|
--> |3|0.169486|
with a (x) as (select id from dept), b as (select X * 2 as y from a) select y from b order by y;
--> |y|
--> |2|
--> |4|
--> |6|
--> |8|
with recursive n as (select 1 as i union all select i + 1 from n where i < 5) select i, i / 2 from n order by i;
--> |i|i / 2|
--> |1|0.5000|
--> |2|1.0000|
--> |3|1.5000|
--> |4|2.0000|
--> |5|2.5000|
with recursive chain as (select id, cast(name as char(200)) as path, 0 as depth from emp where boss is null union all select e.id, concat(path, '>', e.name), depth + 1 from emp e join chain c on e.boss = c.id) select * from chain order by id;
--> |id|path|depth|
--> |1|Alice|0|
--> |2|Alice>bob|1|
--> |3|Alice>Çelik|1|
--> |4|Alice>Çelik>Dana |2|
--> |5|Alice>Çelik>Eve|2|
--> |6|NULL|1|
--> |7|Alice>bob>alice|2|
--> |8|Alice>Çelik>Fay Li|2|
with recursive days (d) as (select date '2024-02-27' union all select d + interval 1 day from days where d < '2024-03-01') select d from days order by d;
--> |d|
--> |2024-02-27|
--> |2024-02-28|
--> |2024-02-29|
--> |2024-03-01|
select id from dept union select dept_id from emp order by id;
--> |id|
--> |NULL|
--> |1|
--> |2|
--> |3|
--> |4|
select id, name from dept union all select id, name from emp order by NAME desc, id limit 1, 4;
--> |id|name|
--> |2|bob|
--> |7|alice|
--> |1|Sales|
--> |2|R&D|
(select id from emp order by id desc limit 2) union (select id from dept order by id limit 1) order by 1;
--> |id|
--> |1|
--> |7|
--> |8|
select id from emp except select emp_id from sale order by 1;
--> |id|
--> |4|
--> |6|
--> |8|
select id from dept union select id from emp intersect select emp_id from sale order by 1;
--> |id|
--> |1|
--> |2|
--> |3|
--> |4|
--> |5|
--> |7|
select 1 as n union all select 1 union select 2 union all select 2;
--> |n|
--> |1|
--> |2|
--> |2|
select id from dept union select 9 order by -id;
--> |id|
--> |9|
--> |4|
--> |3|
--> |2|
--> |1|
(select id from emp order by id limit 5) order by id desc limit 2;
--> |id|
--> |5|
--> |4|
select id, row_number() over (order by salary, id) as r, rank() over (order by age) as k, dense_rank() over (order by age desc) as d from emp order by id;
--> |id|r|k|d|
--> |1|6|6|3|
--> |2|3|3|5|
--> |3|8|5|4|
--> |4|1|1|7|
--> |5|5|8|1|
--> |6|2|2|6|
--> |7|4|3|5|
--> |8|7|7|2|
select id, sum(salary) over (partition by dept_id) as total, salary / sum(salary) over (partition by dept_id) as share from emp order by id;
--> |id|total|share|
--> |1|11400.50|0.456164|
--> |2|11400.50|0.271918|
--> |3|13100.35|0.534356|
--> |4|13100.35|NULL|
--> |5|4999.99|1.000000|
--> |6|0.00|NULL|
--> |7|11400.50|0.271918|
--> |8|13100.35|0.465644|
select id, avg(price) over (order by id rows between 1 preceding and current row) as moving, count(*) over () as n from sale order by id;
--> |id|moving|n|
--> |1|19.9900000|8|
--> |2|12.4950000|8|
--> |3|2.6665000|8|
--> |4|50.2290000|8|
--> |5|50.8125000|8|
--> |6|1.5000000|8|
--> |7|7.7770000|8|
--> |8|24.8885000|8|
select id, lag(price) over w as a, lead(qty, 2) over w as b, price - lag(price) over w as c from sale window w as (order by id) order by id;
--> |id|a|b|c|
--> |1|NULL|7|NULL|
--> |2|19.990|-2|-14.990|
--> |3|5.000|2000000000|-4.667|
--> |4|0.333|NULL|99.792|
--> |5|100.125|11|-98.625|
--> |6|1.500|5|NULL|
--> |7|NULL|NULL|NULL|
--> |8|7.777|NULL|34.223|
select id, first_value(name) over (order by age, id) as a, last_value(id) over (order by id rows between current row and unbounded following) as b, nth_value(id, 2) over (order by id) as c from emp order by id;
--> |id|a|b|c|
--> |1|Dana |8|NULL|
--> |2|Dana |8|2|
--> |3|Dana |8|2|
--> |4|Dana |8|2|
--> |5|Dana |8|2|
--> |6|Dana |8|2|
--> |7|Dana |8|2|
--> |8|Dana |8|2|
select id, ntile(3) over (order by id) as a, round(percent_rank() over (order by age), 4) as b, round(cume_dist() over (order by age), 4) as c from emp order by id;
--> |id|a|b|c|
--> |1|1|0.7143|0.7500|
--> |2|1|0.2857|0.5000|
--> |3|1|0.5714|0.6250|
--> |4|2|0.0000|0.1250|
--> |5|2|1.0000|1.0000|
--> |6|2|0.1429|0.2500|
--> |7|3|0.2857|0.5000|
--> |8|3|0.8571|0.8750|
select id, count(*) over (order by age range between 6 preceding and 6 following) as near, sum(active) over (order by id) as running from emp order by id;
--> |id|near|running|
--> |1|3|1|
--> |2|3|2|
--> |3|4|2|
--> |4|1|2|
--> |5|2|3|
--> |6|1|3|
--> |7|3|4|
--> |8|3|5|
select dept_id, sum(salary) as total, rank() over (order by sum(salary) desc) as place from emp group by dept_id order by place;
--> |dept_id|total|place|
--> |2|13100.35|1|
--> |1|11400.50|2|
--> |3|4999.99|3|
--> |NULL|0.00|4|
select * from (select id, row_number() over (partition by dept_id order by salary desc, id) rn from emp) t where rn = 1 order by id;
--> |id|rn|
--> |1|1|
--> |3|1|
--> |5|1|
--> |6|1|
select 1 /* note */ + 2 as a, 3--1 as b # to the end
, 4 as c;
--> |a|b|c|
--> |3|4|4|
select nothing from emp;
--> ERROR
select id from emp, dept;
--> ERROR
select dept_id, count(*) c from emp group by dept_id having c = (select max(n) from (select count(*) n from emp group by dept_id) t) order by 1;
--> |dept_id|c|
--> |1|3|
--> |2|3|
select e.dept_id, avg(e.salary) from emp e group by dept_id having avg(salary) > 4000 order by avg(e.salary) desc;
--> |dept_id|avg(e.salary)|
--> |2|6550.175000|
--> |3|4999.990000|
select salary / 12 as monthly, count(*) from emp group by monthly order by monthly;
--> |monthly|count(*)|
--> |NULL|1|
--> |0.000000|1|
--> |258.333333|2|
--> |416.665833|1|
--> |433.375000|1|
--> |508.341667|1|
--> |583.354167|1|
select salary / 12 as monthly, count(*) from emp group by salary / 12 having monthly > 300 order by 1;
--> |monthly|count(*)|
--> |416.665833|1|
--> |433.375000|1|
--> |508.341667|1|
--> |583.354167|1|
select concat(region, '-', emp_id) as k, sum(qty) from sale group by concat(region, '-', emp_id) order by k;
--> |k|sum(qty)|
--> |east-3|-2|
--> |east-7|11|
--> |north-1|3|
--> |north-2|7|
--> |north-3|2000000000|
--> |south-1|5|
--> |south-5|NULL|
select code, count(*) from emp group by code having code <> '12' order by code;
--> |code|count(*)|
--> ||1|
--> |-3.5|1|
--> |0|1|
--> |1e2|1|
--> |7x|1|
--> |abc|1|
select case when age < 30 then 'young' else 'old' end as band, count(*) n from emp group by band having band = 'old' or n > 99;
--> |band|n|
--> |old|5|
select distinct dept_id, active from emp order by active, dept_id;
--> |dept_id|active|
--> |2|NULL|
--> |NULL|0|
--> |2|0|
--> |1|1|
--> |2|1|
--> |3|1|
select region, sum(qty) / sum(sum(qty)) over () as share from sale where id <> 5 group by region order by region;
--> |region|share|
--> |east|0.3750|
--> |north|0.4167|
--> |south|0.2083|
select id, avg(age) over (partition by dept_id) as mean, age - avg(age) over () as gap from emp order by id;
--> |id|mean|gap|
--> |1|33.0000|5.1429|
--> |2|33.0000|-6.8571|
--> |3|41.0000|-0.8571|
--> |4|41.0000|NULL|
--> |5|52.0000|16.1429|
--> |6|18.0000|-17.8571|
--> |7|33.0000|-6.8571|
--> |8|41.0000|11.1429|
select id, lag(salary) over (order by id) is null as first, max(age > 30) over () as m from emp order by id;
--> |id|first|m|
--> |1|1|1|
--> |2|0|1|
--> |3|0|1|
--> |4|0|1|
--> |5|1|1|
--> |6|0|1|
--> |7|0|1|
--> |8|0|1|
select avg(id * 1000000000000000), avg(qty) / 7 from sale;
--> |avg(id * 1000000000000000)|avg(qty) / 7|
--> |4500000000000000.0000|40816327.02040816|
select null + 1, -null, null * 2.5, null div 2, not null, concat(null), sum(null), max(null), null = null, year(null), round(null, 1), if(null, null, null), coalesce(null, null);
--> |null + 1|-null|null * 2.5|null div 2|not null|concat(null)|sum(null)|max(null)|null = null|year(null)|round(null, 1)|if(null, null, null)|coalesce(null, null)|
--> |NULL|NULL|NULL|NULL|NULL|NULL|NULL|NULL|NULL|NULL|NULL|NULL|NULL|
select id, (select e2.name from emp e2 where e2.id = e.boss) as chief from emp e order by chief, id;
--> |id|chief|
--> |1|NULL|
--> |2|Alice|
--> |3|Alice|
--> |6|Alice|
--> |7|bob|
--> |4|Çelik|
--> |5|Çelik|
--> |8|Çelik|
select d.name, (select group_concat(e.name order by e.name) from emp e where e.dept_id = d.id) as staff from dept d order by d.id;
--> |name|staff|
--> |Sales|Alice,alice,bob|
--> |R&D|Dana ,Fay Li,Çelik|
--> |Legal|Eve|
--> |Empty|NULL|
select count(*) from emp where id in (select emp_id from sale where price > 5) xor age > 30;
--> |count(*)|
--> |3|
select v / 2 from (select 1 as v union select 2.5 union select null) t order by v;
--> |v / 2|
--> |NULL|
--> |0.50000|
--> |1.25000|
select 'a' as v union all select name from dept order by v;
--> |v|
--> |Empty|
--> |Legal|
--> |R&D|
--> |Sales|
--> |a|
select sum(price * qty) / nullif(sum(qty), 0) as unit, sum(price * qty) div 1000 as k from sale;
--> |unit|k|
--> |1.5000001|3000000|
select * from (select 1 as a) x, (select 2 as a) y;
--> |a|a|
--> |1|2|
select e.id from emp e where e.name like 'a%' or not e.name regexp '^[A-Z]' order by 1;
--> |id|
--> |2|
--> |3|
--> |7|
select count(distinct date(sold)), count(distinct if(qty > 0, emp_id, null)), sum(distinct price) from sale;
--> |count(distinct date(sold))|count(distinct if(qty > 0, emp_id, null))|sum(distinct price)|
--> |7|4|176.725|
select id, age between 20 and 40 as mid, salary > all (select 1) as paid from emp order by mid desc, id;
--> |id|mid|paid|
--> |2|1|1|
--> |3|1|1|
--> |7|1|1|
--> |1|0|1|
--> |5|0|1|
--> |6|0|0|
--> |8|0|1|
--> |4|NULL|NULL|
select dept_id, sum(salary) from emp group by dept_id having sum(active) order by 1;
--> |dept_id|sum(salary)|
--> |1|11400.50|
--> |2|13100.35|
--> |3|4999.99|
select region, emp_id, avg(price) as mean from sale where id < 4 group by region, emp_id with rollup limit 1, 3;
--> |region|emp_id|mean|
--> |north|2|0.3330000|
--> |north|NULL|10.1615000|
--> |south|1|5.0000000|
