select 7 / 2, -7 / 2, 1 / 3, 2 / 3, 10 / 5, 1.0 / 3, 1.00000 / 7, 1 / 3.00, 1e0 / 4;
--> |7 / 2|-7 / 2|1 / 3|2 / 3|10 / 5|1.0 / 3|1.00000 / 7|1 / 3.00|1e0 / 4|
--> |3.5000|-3.5000|0.3333|0.6667|2.0000|0.33333|0.142857142|0.3333|0.25|
select 1 / 3 * 3, 1 / 3 * 100, 100 * 1 / 3, 1 / 3 + 1 / 3, 1 / 3 / 3, 2 / 3 * 1000000, 1 / 7 * 1.5;
--> |1 / 3 * 3|1 / 3 * 100|100 * 1 / 3|1 / 3 + 1 / 3|1 / 3 / 3|2 / 3 * 1000000|1 / 7 * 1.5|
--> |1.0000|33.3333|33.3333|0.6667|0.11111111|666666.6660|0.21429|
select 1 / 0, 1 div 0, 1 % 0, 1.5 / 0, 1e0 / 0, mod(5, 0), 0 / 0, 1 / 0.0, 1 / null;
--> |1 / 0|1 div 0|1 % 0|1.5 / 0|1e0 / 0|mod(5, 0)|0 / 0|1 / 0.0|1 / null|
--> |NULL|NULL|NULL|NULL|NULL|NULL|NULL|NULL|NULL|
select 7 div 2, -7 div 2, 7.9 div 2, 7 div 0.3, 7e0 div 2, '9' div 2;
--> |7 div 2|-7 div 2|7.9 div 2|7 div 0.3|7e0 div 2|'9' div 2|
--> |3|-3|3|23|3|4|
select 7 % 3, -7 % 3, 7 % -3, 7.5 % 2, 7 mod 2.5, mod(7.5e0, 2), mod(-9, 4);
--> |7 % 3|-7 % 3|7 % -3|7.5 % 2|7 mod 2.5|mod(7.5e0, 2)|mod(-9, 4)|
--> |1|-1|1|1.5|2.0|1.5|-1|
select id, salary / age, salary / 12, age / id, salary * 1.1, salary - age, -salary from emp order by id;
--> |id|salary / age|salary / 12|age / id|salary * 1.1|salary - age|-salary|
--> |1|126.841463|433.375000|41.0000|5720.550|5159.50|-5200.50|
--> |2|106.896552|258.333333|14.5000|3410.000|3071.00|-3100.00|
--> |3|200.007143|583.354167|11.6667|7700.275|6965.25|-7000.25|
--> |4|NULL|NULL|NULL|NULL|NULL|NULL|
--> |5|96.153654|416.665833|10.4000|5499.989|4947.99|-4999.99|
--> |6|0.000000|0.000000|3.0000|0.000|-18.00|0.00|
--> |7|106.896552|258.333333|4.1429|3410.000|3071.00|-3100.00|
--> |8|129.789362|508.341667|5.8750|6710.110|6053.10|-6100.10|
select id, price / qty, qty / price, qty div id, qty % id, qty * qty, qty + qty from sale order by id;
--> |id|price / qty|qty / price|qty div id|qty % id|qty * qty|qty + qty|
--> |1|6.6633333|0.1501|3|0|9|6|
--> |2|NULL|0.0000|0|0|0|0|
--> |3|0.0475714|21.0210|2|1|49|14|
--> |4|-50.0625000|-0.0200|0|-2|4|-4|
--> |5|0.0000000|1333333333.3333|400000000|0|4000000000000000000|4000000000|
--> |6|NULL|NULL|NULL|NULL|NULL|NULL|
--> |7|0.7070000|1.4144|1|4|121|22|
--> |8|8.4000000|0.1190|0|5|25|10|
select id, salary / age * 100, round(salary / age * 100, 2), round(age / id, 6), (salary + 1) / (age - 29) from emp order by id;
--> |id|salary / age * 100|round(salary / age * 100, 2)|round(age / id, 6)|(salary + 1) / (age - 29)|
--> |1|12684.146341|12684.15|41.000000|433.458333|
--> |2|10689.655172|10689.66|14.500000|NULL|
--> |3|20000.714286|20000.71|11.666667|1166.875000|
--> |4|NULL|NULL|NULL|NULL|
--> |5|9615.365385|9615.37|10.400000|217.434348|
--> |6|0.000000|0.00|3.000000|-0.090909|
--> |7|10689.655172|10689.66|4.142857|NULL|
--> |8|12978.936170|12978.94|5.875000|338.950000|
select id, bonus / age, bonus * salary, bonus + 1, age / bonus from emp order by id;
--> |id|bonus / age|bonus * salary|bonus + 1|age / bonus|
--> |1|0.0036585365853658534|780.0749999999999|1.15|273.33333333333337|
--> |2|NULL|NULL|NULL|NULL|
--> |3|0.07142857142857142|17500.625|3.5|14|
--> |4|NULL|NULL|1|NULL|
--> |5|-0.02403846153846154|-6249.987499999999|-0.25|-41.6|
--> |6|55.55555555555556|0|1001|0.018|
--> |7|0.1206896551724138|10850|4.5|8.285714285714286|
--> |8|0.010638297872340425|3050.05|1.5|94|
select 2147483647 + 1, 2147483647 * 2147483647, -2147483648 - 1, 18446744073709551615, -9223372036854775808;
--> |2147483647 + 1|2147483647 * 2147483647|-2147483648 - 1|18446744073709551615|-9223372036854775808|
--> |2147483648|4611686014132420609|-2147483649|18446744073709551615|-9223372036854775808|
select 9223372036854775807 + 1;
--> ERROR
select 0.1 + 0.2, 0.1e0 + 0.2e0, 1.10 * 2.200, 1.5 - 1.50, .5, 5., 123456789012345678901234567890.5 + 1;
--> |0.1 + 0.2|0.1e0 + 0.2e0|1.10 * 2.200|1.5 - 1.50|.5|5.|123456789012345678901234567890.5 + 1|
--> |0.3|0.30000000000000004|2.42000|0.00|0.5|5|123456789012345678901234567891.5|
select 1 + '2', '1.5' * 2, '3 apples' + 1, 'abc' + 1, '' + 0, ' 4' - 1, '1e2' + 0, -'5', '7' / '2';
--> |1 + '2'|'1.5' * 2|'3 apples' + 1|'abc' + 1|'' + 0|' 4' - 1|'1e2' + 0|-'5'|'7' / '2'|
--> |3|3|4|1|0|3|100|-5|3.5|
select id, code + 1, code = 12, code > 0, code = '12' from emp order by id;
--> |id|code + 1|code = 12|code > 0|code = '12'|
--> |1|13|1|1|1|
--> |2|8|0|1|0|
--> |3|1|0|0|0|
--> |4|NULL|NULL|NULL|NULL|
--> |5|1|0|0|0|
--> |6|1|0|0|0|
--> |7|-2.5|0|0|0|
--> |8|101|0|1|0|
select true + true, (1 < 2) * 5, true, false, -true, (1 = 1) + (2 = 3);
--> |true + true|(1 < 2) * 5|TRUE|FALSE|-true|(1 = 1) + (2 = 3)|
--> |2|5|1|0|-1|1|
select 1 = 1, 1 <> 1, 1 != 2, 1 < null, 'a' < 'b', 'a' = 'A', 'B' < 'a', 'é' > 'z', 1 = 1.0, 1 = 1e0;
--> |1 = 1|1 <> 1|1 != 2|1 < null|'a' < 'b'|'a' = 'A'|'B' < 'a'|'é' > 'z'|1 = 1.0|1 = 1e0|
--> |1|0|1|NULL|1|0|1|1|1|1|
select 'a' = 'a ', 'a' < 'a ', 'a ' = 'a  ', ' a' = 'a', '' = ' ', 'a ' in ('a', 'b'), 'a ' like 'a';
--> |'a' = 'a '|'a' < 'a '|'a ' = 'a  '|' a' = 'a'|'' = ' '|'a ' in ('a', 'b')|'a ' like 'a'|
--> |1|0|1|0|1|1|0|
select id from emp where name = 'Dana';
--> |id|
--> |4|
select 1 = '1', 1 = '1.0', 0 = 'a', 10 > '9', '10' > '9', 1 = '1x', 1.5 = '1.50';
--> |1 = '1'|1 = '1.0'|0 = 'a'|10 > '9'|'10' > '9'|1 = '1x'|1.5 = '1.50'|
--> |1|1|1|1|0|1|1|
select null <=> null, 1 <=> null, 1 <=> 1, 'a' <=> 'b', not null <=> 1, 1 <=> '1';
--> |null <=> null|1 <=> null|1 <=> 1|'a' <=> 'b'|not null <=> 1|1 <=> '1'|
--> |1|0|1|0|1|1|
select a.id, b.id from emp a join emp b on a.age <=> b.age and a.id <= b.id order by 1, 2;
--> |id|id|
--> |1|1|
--> |2|2|
--> |2|7|
--> |3|3|
--> |4|4|
--> |5|5|
--> |6|6|
--> |7|7|
--> |8|8|
select 1 || 0, 0 || 0, null || 1, null || 0, 'a' || 'b', '1' || 'b', 1 && 2, 1 && null, 0 && null;
--> |1 || 0|0 || 0|null || 1|null || 0|'a' || 'b'|'1' || 'b'|1 && 2|1 && null|0 && null|
--> |1|0|1|NULL|0|1|1|NULL|0|
select 1 xor 1, 1 xor 0, null xor 1, 2 xor 0 xor 3, not 0, not 5, !1, not null, not 'a', ! 1 + 1;
--> |1 xor 1|1 xor 0|null xor 1|2 xor 0 xor 3|not 0|not 5|!1|not null|not 'a'|! 1 + 1|
--> |0|1|NULL|0|1|0|0|NULL|1|1|
select id from emp where bonus;
--> |id|
--> |1|
--> |3|
--> |5|
--> |6|
--> |7|
--> |8|
select id from emp where not salary;
--> |id|
--> |6|
select id from emp where code;
--> |id|
--> |1|
--> |2|
--> |7|
--> |8|
select id from emp where active and age - 29;
--> |id|
--> |1|
--> |5|
--> |8|
select id from emp where active = 1;
--> |id|
--> |1|
--> |2|
--> |5|
--> |7|
--> |8|
select id from emp where active = true || boss is null;
--> |id|
--> |1|
--> |2|
--> |5|
--> |7|
--> |8|
select id, active, active + 1, not active, active is true, active is not false, active = 0 from emp order by id;
--> |id|active|active + 1|not active|active is true|active is not false|active = 0|
--> |1|1|2|0|1|1|0|
--> |2|1|2|0|1|1|0|
--> |3|0|1|1|0|0|1|
--> |4|NULL|NULL|NULL|0|1|NULL|
--> |5|1|2|0|1|1|0|
--> |6|0|1|1|0|0|1|
--> |7|1|2|0|1|1|0|
--> |8|1|2|0|1|1|0|
select 5 is true, 0 is false, null is unknown, null is not true, 0.1 is true, 'x' is false, 1 is not null;
--> |5 is true|0 is false|null is unknown|null is not true|0.1 is true|'x' is false|1 is not null|
--> |1|1|1|1|1|1|1|
select 2 between 1 and 3, 2 not between 3 and 1, 'b' between 'a' and 'c', 2 between '1' and '10', null between 1 and 2;
--> |2 between 1 and 3|2 not between 3 and 1|'b' between 'a' and 'c'|2 between '1' and '10'|null between 1 and 2|
--> |1|1|1|1|NULL|
select id from emp where hired between '2016-01-01' and '2020-02-29';
--> |id|
--> |2|
--> |3|
--> |7|
select id from sale where sold between '2024-01-01' and '2024-01-31';
--> |id|
--> |1|
select id from sale where sold >= '2024-2-29 12:00' and sold < 20241230;
--> |id|
--> |3|
--> |4|
select id from emp where hired = '2016-01-01 00:00:00' or hired > '2023-07-15 10:00:00';
--> |id|
--> |6|
--> |7|
select id from emp where hired > 20200229;
--> |id|
--> |5|
--> |6|
--> |8|
select 1 in (1, 2), 3 in (1, null), 3 not in (1, null), '1' in (1, 2), 1 in ('1', '2'), 'a' in ('A', 'b'), 'a' in ('b', 0);
--> |1 in (1, 2)|3 in (1, null)|3 not in (1, null)|'1' in (1, 2)|1 in ('1', '2')|'a' in ('A', 'b')|'a' in ('b', 0)|
--> |1|NULL|NULL|1|1|0|1|
select id from emp where hired in ('2016-01-01', '2024-01-01') or name in ('bob', 'EVE');
--> |id|
--> |2|
--> |6|
--> |7|
select id from emp where (dept_id, age) in ((1, 29), (2, 47));
--> |id|
--> |2|
--> |7|
--> |8|
select (1, 2) = (1, 2), (1, 2) < (1, 3), (1, null) = (1, 2), (1, 'a') <> (1, 'b'), (1, null) <=> (1, null);
--> |(1, 2) = (1, 2)|(1, 2) < (1, 3)|(1, null) = (1, 2)|(1, 'a') <> (1, 'b')|(1, null) <=> (1, null)|
--> |1|1|NULL|1|1|
select 'abc' like 'a%', 'abc' like 'A%', 'abc' like 'a_c', 'a%' like 'a\%', 'a_' like 'a#_' escape '#', 123 like '1%', 'a\\' like 'a\\', null like 'a';
--> |'abc' like 'a%'|'abc' like 'A%'|'abc' like 'a_c'|'a%' like 'a\%'|'a_' like 'a#_' escape '#'|123 like '1%'|'a\\' like 'a\\'|null like 'a'|
--> |1|0|1|1|1|1|1|NULL|
select id, note like '%\%%', note not like concat('%', ',', '%') from sale order by id;
--> |id|note like '%\%%'|note not like concat('%', ',', '%')|
--> |1|0|0|
--> |2|0|1|
--> |3|1|1|
--> |4|NULL|NULL|
--> |5|0|1|
--> |6|0|1|
--> |7|0|1|
--> |8|0|1|
select 'abc' regexp '^a.c$', 'abc' rlike 'B', 'a1' regexp '[[:digit:]]', 'a b' regexp '\\bb', 'x' not regexp 'y|z', 'a\nb' regexp 'a.b', 'A' regexp '(?i)a';
--> |'abc' regexp '^a.c$'|'abc' rlike 'B'|'a1' regexp '[[:digit:]]'|'a b' regexp '\\bb'|'x' not regexp 'y|z'|'a\nb' regexp 'a.b'|'A' regexp '(?i)a'|
--> |1|0|1|1|1|0|1|
select 5 & 3, 5 | 3, 5 ^ 3, ~0, 1 << 4, 256 >> 2, -1 & 255, 1 << 63, -1 >> 60, 1 << 64, 2.5 | 0;
--> |5 & 3|5 | 3|5 ^ 3|~0|1 << 4|256 >> 2|-1 & 255|1 << 63|-1 >> 60|1 << 64|2.5 | 0|
--> |1|7|6|18446744073709551615|16|64|255|9223372036854775808|15|0|3|
select "double", 'it''s', "say ""x""", 'a\'b' as a, 'tab\there' as b, 'a' 'b' as c, 'back\\slash' as d, _utf8mb4'x' as e, 'é' collate utf8mb4_bin as f;
--> |double|it's|say "x"|a|b|c|d|e|f|
--> |double|it's|say "x"|a'b|tab\there|ab|back\\slash|x|é|
select case when 1 then 'y' else 'n' end, case 2 when 1 then 'a' when 2 then 'b' end, case null when null then 1 else 0 end, case '1' when 1 then 'num' end;
--> |case when 1 then 'y' else 'n' end|case 2 when 1 then 'a' when 2 then 'b' end|case null when null then 1 else 0 end|case '1' when 1 then 'num' end|
--> |y|b|0|num|
select id, case when age > 40 then salary when age > 20 then 1 else 0.125 end as v from emp order by id;
--> |id|v|
--> |1|5200.500|
--> |2|1.000|
--> |3|1.000|
--> |4|0.125|
--> |5|4999.990|
--> |6|0.125|
--> |7|1.000|
--> |8|6100.100|
select id, case when id % 2 then id else 'even' end as v, case when id > 4 then hired else 'never' end as w from emp order by id;
--> |id|v|w|
--> |1|1|never|
--> |2|even|never|
--> |3|3|never|
--> |4|even|never|
--> |5|5|2021-01-03|
--> |6|even|2024-01-01|
--> |7|7|2016-01-01|
--> |8|even|2023-07-15|
select if(1, 'a', 'b'), if(0, 1, 2.5), if(null, 1, 2), if(0.4, 1, 2), if('a', 1, 2), if(1, 1, 'x'), if(1, null, 1), if(1, 1 > 0, 5);
--> |if(1, 'a', 'b')|if(0, 1, 2.5)|if(null, 1, 2)|if(0.4, 1, 2)|if('a', 1, 2)|if(1, 1, 'x')|if(1, null, 1)|if(1, 1 > 0, 5)|
--> |a|2.5|2|1|2|1|NULL|1|
select ifnull(null, 1), ifnull(1, 2.50), ifnull(null, 'a'), ifnull(1 / 0, 10), ifnull(1, 'x'), coalesce(null, null, 3), coalesce(null), isnull(1 / 0);
--> |ifnull(null, 1)|ifnull(1, 2.50)|ifnull(null, 'a')|ifnull(1 / 0, 10)|ifnull(1, 'x')|coalesce(null, null, 3)|coalesce(null)|isnull(1 / 0)|
--> |1|1.00|a|10.0000|1|3|NULL|1|
select id, ifnull(salary, 0), ifnull(bonus, 0), ifnull(name, '-'), ifnull(age, 'n/a'), ifnull(hired, '1970-01-01') from emp order by id;
--> |id|ifnull(salary, 0)|ifnull(bonus, 0)|ifnull(name, '-')|ifnull(age, 'n/a')|ifnull(hired, '1970-01-01')|
--> |1|5200.50|0.15|Alice|41|2015-03-31|
--> |2|3100.00|0|bob|29|2020-02-29|
--> |3|7000.25|2.5|Çelik|35|2018-12-31|
--> |4|0.00|0|Dana |n/a|1970-01-01|
--> |5|4999.99|-1.25|Eve|52|2021-01-03|
--> |6|0.00|1000|-|18|2024-01-01|
--> |7|3100.00|3.5|alice|29|2016-01-01|
--> |8|6100.10|0.5|Fay Li|47|2023-07-15|
select id, ifnull(salary / age, 0) * 100 as v, coalesce(boss, dept_id, -1) as w from emp order by id;
--> |id|v|w|
--> |1|12684.146341|1|
--> |2|10689.655172|1|
--> |3|20000.714286|1|
--> |4|0.000000|3|
--> |5|9615.365385|3|
--> |6|0.000000|1|
--> |7|10689.655172|2|
--> |8|12978.936170|3|
select nullif(1, 1), nullif(1, 2), nullif('a', 'A'), nullif(1.50, 1), nullif('', ''), 10 / nullif(0, 0);
--> |nullif(1, 1)|nullif(1, 2)|nullif('a', 'A')|nullif(1.50, 1)|nullif('', '')|10 / nullif(0, 0)|
--> |NULL|1|a|1.50|NULL|NULL|
select greatest(1, 2, 3), least(1, 2.5), greatest(1, null), least('b', 'a', 'C'), greatest(1e0, 2), greatest(date '2024-01-01', date '2023-01-01');
--> |greatest(1, 2, 3)|least(1, 2.5)|greatest(1, null)|least('b', 'a', 'C')|greatest(1e0, 2)|greatest(date '2024-01-01', date '2023-01-01')|
--> |3|1.0|NULL|C|2|2024-01-01|
select id, greatest(age, 30), least(salary, 5000) from emp order by id;
--> |id|greatest(age, 30)|least(salary, 5000)|
--> |1|41|5000.00|
--> |2|30|3100.00|
--> |3|35|5000.00|
--> |4|NULL|NULL|
--> |5|52|4999.99|
--> |6|30|0.00|
--> |7|30|3100.00|
--> |8|47|5000.00|
select cast('12' as signed), cast('12.7x' as signed), cast(12.5 as signed), cast(-12.5 as signed), cast(-1 as unsigned), cast('a' as unsigned), cast(2.5e0 as signed);
--> |cast('12' as signed)|cast('12.7x' as signed)|cast(12.5 as signed)|cast(-12.5 as signed)|cast(-1 as unsigned)|cast('a' as unsigned)|cast(2.5e0 as signed)|
--> |12|12|13|-13|18446744073709551615|0|2|
select cast(1.005 as decimal(5,2)), cast('1.239x' as decimal(5,2)), cast(12345 as decimal(4,1)), cast(2 / 3 as decimal(10,7)), cast(5.5 as decimal), cast(1 as double) / 3;
--> |cast(1.005 as decimal(5,2))|cast('1.239x' as decimal(5,2))|cast(12345 as decimal(4,1))|cast(2 / 3 as decimal(10,7))|cast(5.5 as decimal)|cast(1 as double) / 3|
--> |1.01|1.24|999.9|0.6666667|6|0.3333333333333333|
select cast(12.50 as char), cast('hello' as char(3)), convert(5, char), cast(1e20 as char), cast(1 / 3 as char), convert('é' using utf8mb4), cast(1 > 0 as char);
--> |cast(12.50 as char)|cast('hello' as char(3))|convert(5, char)|cast(1e20 as char)|cast(1 / 3 as char)|convert('é' using utf8mb4)|cast(1 > 0 as char)|
--> |12.50|hel|5|1e20|0.3333|é|1|
select cast('2024-02-03 10:11:12' as date), cast('2024-02-03' as datetime), cast('2024-02-30' as date), cast('junk' as date), cast(20240203 as date), cast('10:11:12' as time);
--> |cast('2024-02-03 10:11:12' as date)|cast('2024-02-03' as datetime)|cast('2024-02-30' as date)|cast('junk' as date)|cast(20240203 as date)|cast('10:11:12' as time)|
--> |2024-02-03|2024-02-03 00:00:00|NULL|NULL|2024-02-03|10:11:12|
select id, cast(sold as date), cast(sold as time), cast(sold as char), cast(sold as signed) from sale order by id;
--> |id|cast(sold as date)|cast(sold as time)|cast(sold as char)|cast(sold as signed)|
--> |1|2024-01-05|09:07:03|2024-01-05 09:07:03|20240105090703|
--> |2|2024-01-31|23:59:59|2024-01-31 23:59:59|20240131235959|
--> |3|2024-02-29|12:00:00|2024-02-29 12:00:00|20240229120000|
--> |4|2024-03-10|00:00:00|2024-03-10 00:00:00|20240310000000|
--> |5|2024-12-30|15:30:45|2024-12-30 15:30:45|20241230153045|
--> |6|NULL|NULL|NULL|NULL|
--> |7|2025-01-01|01:02:03|2025-01-01 01:02:03|20250101010203|
--> |8|2023-12-31|18:45:00|2023-12-31 18:45:00|20231231184500|
select id, hired + 0 from emp order by id;
--> |id|hired + 0|
--> |1|20150331|
--> |2|20200229|
--> |3|20181231|
--> |4|NULL|
--> |5|20210103|
--> |6|20240101|
--> |7|20160101|
--> |8|20230715|
select abs(-3), abs(-1.50), abs('-2'), sign(-0.1), ceil(1.2), ceiling(-1.2), floor(-1.2), floor(7 / 2), floor(1.5e0), ceil('1.1');
--> |abs(-3)|abs(-1.50)|abs('-2')|sign(-0.1)|ceil(1.2)|ceiling(-1.2)|floor(-1.2)|floor(7 / 2)|floor(1.5e0)|ceil('1.1')|
--> |3|1.50|2|-1|2|-1|-2|3|1|2|
select round(2.5), round(-2.5), round(2.5e0), round(3.5e0), round(1.005, 2), round(1234.5, -2), round(15, -1), round(1.5, 3), round(7, 2), round(1.2345e0, 2), round(null);
--> |round(2.5)|round(-2.5)|round(2.5e0)|round(3.5e0)|round(1.005, 2)|round(1234.5, -2)|round(15, -1)|round(1.5, 3)|round(7, 2)|round(1.2345e0, 2)|round(null)|
--> |3|-3|2|4|1.01|1200|20|1.500|7|1.23|NULL|
select truncate(1.999, 1), truncate(-1.999, 0), truncate(199, -2), truncate(2 / 3, 6), truncate(1.999e0, 2);
--> |truncate(1.999, 1)|truncate(-1.999, 0)|truncate(199, -2)|truncate(2 / 3, 6)|truncate(1.999e0, 2)|
--> |1.9|-1|100|0.666666|1.99|
select id, round(salary), round(salary, 1), round(bonus, 1), round(salary / 7, id % 3) as v from emp order by id;
--> |id|round(salary)|round(salary, 1)|round(bonus, 1)|v|
--> |1|5201|5200.5|0.2|742.900000|
--> |2|3100|3100.0|NULL|442.860000|
--> |3|7000|7000.3|2.5|1000.000000|
--> |4|NULL|NULL|0.0|NULL|
--> |5|5000|5000.0|-1.2|714.280000|
--> |6|0|0.0|1000.0|0.000000|
--> |7|3100|3100.0|3.5|442.900000|
--> |8|6100|6100.1|0.5|871.440000|
select pow(2, 10), power(2, -1), sqrt(16), sqrt(-1), exp(1), ln(0), ln(exp(2)), log(2, 8), log2(8), log10(1000), log(1, 5), log(-1);
--> |pow(2, 10)|power(2, -1)|sqrt(16)|sqrt(-1)|exp(1)|ln(0)|ln(exp(2))|log(2, 8)|log2(8)|log10(1000)|log(1, 5)|log(-1)|
--> |1024|0.5|4|NULL|2.718281828459045|NULL|2|3|3|3|NULL|NULL|
select sin(1), cos(0), tan(0.5), asin(2), acos(0.5), atan(1), atan2(1, 2), degrees(1), radians(180), round(pi(), 5), rand() < 1;
--> |sin(1)|cos(0)|tan(0.5)|asin(2)|acos(0.5)|atan(1)|atan2(1, 2)|degrees(1)|radians(180)|round(pi(), 5)|rand() < 1|
--> |0.8414709848078965|1|0.5463024898437905|NULL|1.0471975511965979|0.7853981633974483|0.4636476090008061|57.29577951308232|3.141592653589793|3.14159|1|
