select id, year(hired), month(hired), day(hired), quarter(hired), dayofmonth(hired), dayofyear(hired), dayofweek(hired), weekday(hired) from emp order by id;
--> |id|year(hired)|month(hired)|day(hired)|quarter(hired)|dayofmonth(hired)|dayofyear(hired)|dayofweek(hired)|weekday(hired)|
--> |1|2015|3|31|1|31|90|3|1|
--> |2|2020|2|29|1|29|60|7|5|
--> |3|2018|12|31|4|31|365|2|0|
--> |4|NULL|NULL|NULL|NULL|NULL|NULL|NULL|NULL|
--> |5|2021|1|3|1|3|3|1|6|
--> |6|2024|1|1|1|1|1|2|0|
--> |7|2016|1|1|1|1|1|6|4|
--> |8|2023|7|15|3|15|196|7|5|
select id, hour(sold), minute(sold), second(sold), date(sold), time(sold), dayname(sold), monthname(sold), last_day(sold) from sale order by id;
--> |id|hour(sold)|minute(sold)|second(sold)|date(sold)|time(sold)|dayname(sold)|monthname(sold)|last_day(sold)|
--> |1|9|7|3|2024-01-05|09:07:03|Friday|January|2024-01-31|
--> |2|23|59|59|2024-01-31|23:59:59|Wednesday|January|2024-01-31|
--> |3|12|0|0|2024-02-29|12:00:00|Thursday|February|2024-02-29|
--> |4|0|0|0|2024-03-10|00:00:00|Sunday|March|2024-03-31|
--> |5|15|30|45|2024-12-30|15:30:45|Monday|December|2024-12-31|
--> |6|NULL|NULL|NULL|NULL|NULL|NULL|NULL|NULL|
--> |7|1|2|3|2025-01-01|01:02:03|Wednesday|January|2025-01-31|
--> |8|18|45|0|2023-12-31|18:45:00|Sunday|December|2023-12-31|
select year('2024-03-05'), month('2024-03-05 10:00:00'), day(20240305), year('junk'), month('2024-13-01'), hour('10:11:12'), minute('2024-03-05 10:11:12'), microsecond('10:11:12.25'), year('69-1-1'), year('70-1-1');
--> |year('2024-03-05')|month('2024-03-05 10:00:00')|day(20240305)|year('junk')|month('2024-13-01')|hour('10:11:12')|minute('2024-03-05 10:11:12')|microsecond('10:11:12.25')|year('69-1-1')|year('70-1-1')|
--> |2024|3|5|NULL|NULL|10|11|250000|2069|1970|
select id, week(hired), week(hired, 1), week(hired, 2), week(hired, 3), week(hired, 4), week(hired, 5), week(hired, 6), week(hired, 7) from emp order by id;
--> |id|week(hired)|week(hired, 1)|week(hired, 2)|week(hired, 3)|week(hired, 4)|week(hired, 5)|week(hired, 6)|week(hired, 7)|
--> |1|13|14|13|14|13|13|13|13|
--> |2|8|9|8|9|9|8|9|8|
--> |3|52|53|52|1|53|53|1|53|
--> |4|NULL|NULL|NULL|NULL|NULL|NULL|NULL|NULL|
--> |5|1|0|1|53|1|0|1|52|
--> |6|0|1|53|1|1|1|1|1|
--> |7|0|0|52|53|0|0|52|52|
--> |8|28|28|28|28|28|28|28|28|
select id, weekofyear(sold), yearweek(sold), yearweek(sold, 1), yearweek(sold, 3), week(sold), week(sold, 1) from sale order by id;
--> |id|weekofyear(sold)|yearweek(sold)|yearweek(sold, 1)|yearweek(sold, 3)|week(sold)|week(sold, 1)|
--> |1|1|202353|202401|202401|0|1|
--> |2|5|202404|202405|202405|4|5|
--> |3|9|202408|202409|202409|8|9|
--> |4|10|202410|202410|202410|10|10|
--> |5|1|202452|202501|202501|52|53|
--> |6|NULL|NULL|NULL|NULL|NULL|NULL|
--> |7|1|202452|202501|202501|0|1|
--> |8|52|202353|202352|202352|53|52|
with recursive d (n) as (select 0 union all select n + 1 from d where n < 900) select sum(n * week(date '2003-12-20' + interval n * 5 day, n % 8)) as a, sum(yearweek(date '2003-12-20' + interval n * 5 day, n % 8)) as b from d;
--> |a|b|
--> |10633847|181091286|
select id, date_format(sold, '%Y-%m-%d %H:%i:%s') as a, date_format(sold, '%y %c %e %k %l %h %I %p') as b from sale order by id;
--> |id|a|b|
--> |1|2024-01-05 09:07:03|24 1 5 9 9 09 09 AM|
--> |2|2024-01-31 23:59:59|24 1 31 23 11 11 11 PM|
--> |3|2024-02-29 12:00:00|24 2 29 12 12 12 12 PM|
--> |4|2024-03-10 00:00:00|24 3 10 0 12 12 12 AM|
--> |5|2024-12-30 15:30:45|24 12 30 15 3 03 03 PM|
--> |6|NULL|NULL|
--> |7|2025-01-01 01:02:03|25 1 1 1 1 01 01 AM|
--> |8|2023-12-31 18:45:00|23 12 31 18 6 06 06 PM|
select id, date_format(sold, '%W %a %M %b %D %j %w') as a, date_format(sold, '%T|%r|%f|%S|%%|%q') as b from sale order by id;
--> |id|a|b|
--> |1|Friday Fri January Jan 5th 005 5|09:07:03|09:07:03 AM|000000|03|%|q|
--> |2|Wednesday Wed January Jan 31st 031 3|23:59:59|11:59:59 PM|000000|59|%|q|
--> |3|Thursday Thu February Feb 29th 060 4|12:00:00|12:00:00 PM|000000|00|%|q|
--> |4|Sunday Sun March Mar 10th 070 0|00:00:00|12:00:00 AM|000000|00|%|q|
--> |5|Monday Mon December Dec 30th 365 1|15:30:45|03:30:45 PM|000000|45|%|q|
--> |6|NULL|NULL|
--> |7|Wednesday Wed January Jan 1st 001 3|01:02:03|01:02:03 AM|000000|03|%|q|
--> |8|Sunday Sun December Dec 31st 365 0|18:45:00|06:45:00 PM|000000|00|%|q|
select id, date_format(hired, '%U %u %V %v %X %x') as a, date_format(hired, 'Q%Y%m') as b from emp order by id;
--> |id|a|b|
--> |1|13 14 13 14 2015 2015|Q201503|
--> |2|08 09 08 09 2020 2020|Q202002|
--> |3|52 53 52 01 2018 2019|Q201812|
--> |4|NULL|NULL|
--> |5|01 00 01 53 2021 2020|Q202101|
--> |6|00 01 53 01 2023 2024|Q202401|
--> |7|00 00 52 53 2015 2015|Q201601|
--> |8|28 28 28 28 2023 2023|Q202307|
select date_format('2024-01-02', '%d/%m/%Y'), date_format('junk', '%Y'), date_format(null, '%Y'), date_format('2024-01-22', '%D'), time_format('13:05:09', '%h.%i %p');
--> |date_format('2024-01-02', '%d/%m/%Y')|date_format('junk', '%Y')|date_format(null, '%Y')|date_format('2024-01-22', '%D')|time_format('13:05:09', '%h.%i %p')|
--> |02/01/2024|NULL|NULL|22nd|01.05 PM|
select date_format(sold, '%Y-%m') as month, count(*) from sale group by month order by month;
--> |month|count(*)|
--> |NULL|1|
--> |2023-12|1|
--> |2024-01|2|
--> |2024-02|1|
--> |2024-03|1|
--> |2024-12|1|
--> |2025-01|1|
select date_format(sold, '%Y-%m') as month, sum(price) from sale group by date_format(sold, '%Y-%m') order by 1;
--> |month|sum(price)|
--> |NULL|NULL|
--> |2023-12|42.000|
--> |2024-01|24.990|
--> |2024-02|0.333|
--> |2024-03|100.125|
--> |2024-12|1.500|
--> |2025-01|7.777|
select id, date_add(hired, interval 1 month), date_sub(hired, interval 1 year), hired + interval 10 day, hired - interval 2 week, hired + interval 1 quarter from emp order by id;
--> |id|date_add(hired, interval 1 month)|date_sub(hired, interval 1 year)|hired + interval 10 day|hired - interval 2 week|hired + interval 1 quarter|
--> |1|2015-04-30|2014-03-31|2015-04-10|2015-03-17|2015-06-30|
--> |2|2020-03-29|2019-02-28|2020-03-10|2020-02-15|2020-05-29|
--> |3|2019-01-31|2017-12-31|2019-01-10|2018-12-17|2019-03-31|
--> |4|NULL|NULL|NULL|NULL|NULL|
--> |5|2021-02-03|2020-01-03|2021-01-13|2020-12-20|2021-04-03|
--> |6|2024-02-01|2023-01-01|2024-01-11|2023-12-18|2024-04-01|
--> |7|2016-02-01|2015-01-01|2016-01-11|2015-12-18|2016-04-01|
--> |8|2023-08-15|2022-07-15|2023-07-25|2023-07-01|2023-10-15|
select id, hired + interval 90 minute, adddate(hired, 3), subdate(hired, 3), adddate(hired, interval age day), interval 1 day + hired from emp order by id;
--> |id|hired + interval 90 minute|adddate(hired, 3)|subdate(hired, 3)|adddate(hired, interval age day)|interval 1 day + hired|
--> |1|2015-03-31 01:30:00|2015-04-03|2015-03-28|2015-05-11|2015-04-01|
--> |2|2020-02-29 01:30:00|2020-03-03|2020-02-26|2020-03-29|2020-03-01|
--> |3|2018-12-31 01:30:00|2019-01-03|2018-12-28|2019-02-04|2019-01-01|
--> |4|NULL|NULL|NULL|NULL|NULL|
--> |5|2021-01-03 01:30:00|2021-01-06|2020-12-31|2021-02-24|2021-01-04|
--> |6|2024-01-01 01:30:00|2024-01-04|2023-12-29|2024-01-19|2024-01-02|
--> |7|2016-01-01 01:30:00|2016-01-04|2015-12-29|2016-01-30|2016-01-02|
--> |8|2023-07-15 01:30:00|2023-07-18|2023-07-12|2023-08-31|2023-07-16|
select id, sold + interval 1 second, sold - interval 36 hour, date_add(sold, interval 1 month), sold + interval -1 day from sale order by id;
--> |id|sold + interval 1 second|sold - interval 36 hour|date_add(sold, interval 1 month)|sold + interval -1 day|
--> |1|2024-01-05 09:07:04|2024-01-03 21:07:03|2024-02-05 09:07:03|2024-01-04 09:07:03|
--> |2|2024-02-01 00:00:00|2024-01-30 11:59:59|2024-02-29 23:59:59|2024-01-30 23:59:59|
--> |3|2024-02-29 12:00:01|2024-02-28 00:00:00|2024-03-29 12:00:00|2024-02-28 12:00:00|
--> |4|2024-03-10 00:00:01|2024-03-08 12:00:00|2024-04-10 00:00:00|2024-03-09 00:00:00|
--> |5|2024-12-30 15:30:46|2024-12-29 03:30:45|2025-01-30 15:30:45|2024-12-29 15:30:45|
--> |6|NULL|NULL|NULL|NULL|
--> |7|2025-01-01 01:02:04|2024-12-30 13:02:03|2025-02-01 01:02:03|2024-12-31 01:02:03|
--> |8|2023-12-31 18:45:01|2023-12-30 06:45:00|2024-01-31 18:45:00|2023-12-30 18:45:00|
select date_add('2024-01-31', interval 1 month), date_add('2024-01-31 10:00:00', interval 1 day), date_add('2024-01-31', interval 1 hour), '2024-03-01' - interval 1 day;
--> |date_add('2024-01-31', interval 1 month)|date_add('2024-01-31 10:00:00', interval 1 day)|date_add('2024-01-31', interval 1 hour)|'2024-03-01' - interval 1 day|
--> |2024-02-29|2024-02-01 10:00:00|2024-01-31 01:00:00|2024-02-29|
select date '2024-01-01' + interval 1.5 day as a, date '2024-01-01' + interval '2' day as b, date '2024-01-01' + interval 1.5 second as c, date '2024-01-01' + interval null day as d;
--> |a|b|c|d|
--> |2024-01-03|2024-01-03|2024-01-01 00:00:01.5|NULL|
select id, left(date_add(note, interval 1 day), 19) as v from sale where id in (1, 2, 4, 6) order by id;
--> |id|v|
--> |1|NULL|
--> |2|2024-02-11|
--> |4|NULL|
--> |6|2024-02-11 08:30:00|
select datediff('2024-03-01', '2024-02-01'), datediff('2024-01-01 23:59:59', '2024-01-02 00:00:01'), datediff(null, '2024-01-01');
--> |datediff('2024-03-01', '2024-02-01')|datediff('2024-01-01 23:59:59', '2024-01-02 00:00:01')|datediff(null, '2024-01-01')|
--> |29|-1|NULL|
select s.id, datediff(sold, hired) from sale s join emp e on e.id = emp_id order by 1;
--> |id|datediff(sold, hired)|
--> |1|3202|
--> |2|3228|
--> |3|1461|
--> |4|1896|
--> |5|2191|
--> |6|NULL|
--> |7|3288|
--> |8|3197|
select s.id, timestampdiff(year, hired, sold) y, timestampdiff(quarter, hired, sold) q, timestampdiff(month, hired, sold) m, timestampdiff(week, hired, sold) w, timestampdiff(day, sold, hired) d from sale s join emp e on e.id = emp_id order by 1;
--> |id|y|q|m|w|d|
--> |1|8|35|105|457|-3202|
--> |2|8|35|106|461|-3228|
--> |3|4|16|48|208|-1461|
--> |4|5|20|62|270|-1896|
--> |5|5|23|71|313|-2191|
--> |6|NULL|NULL|NULL|NULL|NULL|
--> |7|9|36|108|469|-3288|
--> |8|8|35|105|456|-3197|
select id, timestampdiff(hour, '2024-01-31', sold) h, timestampdiff(minute, '2024-01-31', sold) m, timestampdiff(second, '2024-01-31', sold) s, timestampdiff(month, '2024-01-31', sold) mo from sale order by id;
--> |id|h|m|s|mo|
--> |1|-614|-36892|-2213577|0|
--> |2|23|1439|86399|0|
--> |3|708|42480|2548800|0|
--> |4|936|56160|3369600|1|
--> |5|8031|481890|28913445|10|
--> |6|NULL|NULL|NULL|NULL|
--> |7|8065|483902|29034123|11|
--> |8|-725|-43515|-2610900|0|
select timestampadd(month, 1, '2024-01-31'), timestampadd(hour, -1, '2024-01-01 00:30:00'), timestampadd(day, 2, date '2024-02-28');
--> |timestampadd(month, 1, '2024-01-31')|timestampadd(hour, -1, '2024-01-01 00:30:00')|timestampadd(day, 2, date '2024-02-28')|
--> |2024-02-29|2023-12-31 23:30:00|2024-03-01|
select id, extract(year from sold) y, extract(month from sold) m, extract(day from sold) d, extract(hour from sold) h, extract(year_month from sold) ym, extract(week from sold) w, extract(quarter from sold) q from sale order by id;
--> |id|y|m|d|h|ym|w|q|
--> |1|2024|1|5|9|202401|0|1|
--> |2|2024|1|31|23|202401|4|1|
--> |3|2024|2|29|12|202402|8|1|
--> |4|2024|3|10|0|202403|10|1|
--> |5|2024|12|30|15|202412|52|4|
--> |6|NULL|NULL|NULL|NULL|NULL|NULL|NULL|
--> |7|2025|1|1|1|202501|0|1|
--> |8|2023|12|31|18|202312|53|4|
select str_to_date('05/01/2024', '%d/%m/%Y') a, str_to_date('May 1, 2024', '%M %d, %Y') b, str_to_date('2024-01-02 01:02:03 PM', '%Y-%m-%d %r') c, str_to_date('10:20', '%H:%i') d;
--> |a|b|c|d|
--> |2024-01-05|2024-05-01|2024-01-02 13:02:03|10:20:00|
select str_to_date('31/02/2024x', '%m/%d/%Y') a, str_to_date('junk', '%Y-%m-%d') b, str_to_date('20240102', '%Y%m%d') c, str_to_date('1-jan-99', '%e-%b-%y') d, str_to_date('2024-01-02', '%Y-%m-%d %H:%i') e;
--> |a|b|c|d|e|
--> |NULL|NULL|2024-01-02|1999-01-01|2024-01-02 00:00:00|
select unix_timestamp('2024-01-01 00:00:00'), from_unixtime(1704067200), from_unixtime(86400, '%Y %j'), from_unixtime(-1);
--> |unix_timestamp('2024-01-01 00:00:00')|from_unixtime(1704067200)|from_unixtime(86400, '%Y %j')|from_unixtime(-1)|
--> |1704067200|2024-01-01 00:00:00|1970 002|NULL|
select id, unix_timestamp(sold), (unix_timestamp(sold) - unix_timestamp('2024-01-01')) / 3600 as hours from sale order by id;
--> |id|unix_timestamp(sold)|hours|
--> |1|1704445623|105.1175|
--> |2|1706745599|743.9997|
--> |3|1709208000|1428.0000|
--> |4|1710028800|1656.0000|
--> |5|1735572645|8751.5125|
--> |6|NULL|NULL|
--> |7|1735693323|8785.0342|
--> |8|1704048300|-5.2500|
select to_days('2024-01-01'), from_days(739251), makedate(2024, 60), makedate(2024, 0), time_to_sec('01:02:03'), sec_to_time(3723), period_diff(202401, 202211);
--> |to_days('2024-01-01')|from_days(739251)|makedate(2024, 60)|makedate(2024, 0)|time_to_sec('01:02:03')|sec_to_time(3723)|period_diff(202401, 202211)|
--> |739251|2024-01-01|2024-02-29|NULL|3723|01:02:03|14|
select date '2024-02-03', timestamp '2024-02-03 04:05:06', time '04:05:06', date('2024-02-03 04:05:06'), timestamp('2024-02-03');
--> |date '2024-02-03'|timestamp '2024-02-03 04:05:06'|time '04:05:06'|date('2024-02-03 04:05:06')|timestamp('2024-02-03')|
--> |2024-02-03|2024-02-03 04:05:06|04:05:06|2024-02-03|2024-02-03 00:00:00|
select convert_tz('2024-01-01 12:00:00', '+00:00', '+05:30'), convert_tz('2024-01-01 12:00:00', '-08:00', '+01:00');
--> |convert_tz('2024-01-01 12:00:00', '+00:00', '+05:30')|convert_tz('2024-01-01 12:00:00', '-08:00', '+01:00')|
--> |2024-01-01 17:30:00|2024-01-01 21:00:00|
select curdate() = date(now()), now() > '2020-01-01', microsecond(now()), datediff(current_date, curdate() - interval 7 day), utc_date() >= curdate(), year(current_timestamp) > 2000;
--> |curdate() = date(now())|now() > '2020-01-01'|microsecond(now())|datediff(current_date, curdate() - interval 7 day)|utc_date() >= curdate()|year(current_timestamp) > 2000|
--> |1|1|0|7|1|1|
select id from sale where date(sold) = '2024-01-31' or year(sold) = 2023;
--> |id|
--> |2|
--> |8|
select id from sale where sold > date_sub('2024-03-15', interval 30 day);
--> |id|
--> |3|
--> |4|
--> |5|
--> |7|
select id from sale where date_format(sold, '%Y%m') = 202401;
--> |id|
--> |1|
--> |2|
select id, ifnull(sold, date '2000-01-01') as v from sale order by id;
--> |id|v|
--> |1|2024-01-05 09:07:03|
--> |2|2024-01-31 23:59:59|
--> |3|2024-02-29 12:00:00|
--> |4|2024-03-10 00:00:00|
--> |5|2024-12-30 15:30:45|
--> |6|2000-01-01 00:00:00|
--> |7|2025-01-01 01:02:03|
--> |8|2023-12-31 18:45:00|
select min(sold), max(hired), max(hired) - interval 1 day from sale, emp;
--> |min(sold)|max(hired)|max(hired) - interval 1 day|
--> |2023-12-31 18:45:00|2024-01-01|2023-12-31|
select timediff('10:00:00', '08:30:15'), timediff('2024-01-03 00:00:00', '2024-01-01 12:00:00') a, timediff('01:00:00', '02:00:00') b, sec_to_time(90000), sec_to_time(9999999), maketime(26, 1, 2);
--> |timediff('10:00:00', '08:30:15')|a|b|sec_to_time(90000)|sec_to_time(9999999)|maketime(26, 1, 2)|
--> |01:29:45|36:00:00|-01:00:00|25:00:00|838:59:59|26:01:02|
select id, timediff(sold, '2024-01-30 00:00:00') as gap, hour(timediff(sold, '2024-01-30 00:00:00')) as h, time_to_sec(timediff(sold, '2024-01-30 00:00:00')) as s from sale order by id;
--> |id|gap|h|s|
--> |1|-590:52:57|590|-2127177|
--> |2|47:59:59|47|172799|
--> |3|732:00:00|732|2635200|
--> |4|838:59:59|838|3020399|
--> |5|838:59:59|838|3020399|
--> |6|NULL|NULL|NULL|
--> |7|838:59:59|838|3020399|
--> |8|-701:15:00|701|-2524500|
select period_add(202411, 3), to_seconds('2024-01-01 00:00:01'), timestamp('2024-01-01', '10:11:12'), bit_count(255);
--> |period_add(202411, 3)|to_seconds('2024-01-01 00:00:01')|timestamp('2024-01-01', '10:11:12')|bit_count(255)|
--> |202502|63871286401|2024-01-01 10:11:12|8|
select id from sale where time(sold) between '09:00' and '16:00:00';
--> |id|
--> |1|
--> |3|
--> |5|
select concat(year(sold), '-Q', quarter(sold)) as q, count(*) from sale group by q order by q;
--> |q|count(*)|
--> |NULL|1|
--> |2023-Q4|1|
--> |2024-Q1|4|
--> |2024-Q4|1|
--> |2025-Q1|1|
select date(sold) as day, count(*) from sale where sold >= curdate() - interval 100 year group by date(sold) order by day desc limit 3;
--> |day|count(*)|
--> |2025-01-01|1|
--> |2024-12-30|1|
--> |2024-03-10|1|
select date_sub(date(sold), interval weekday(sold) day) as monday, count(*) from sale group by monday order by 1;
--> |monday|count(*)|
--> |NULL|1|
--> |2023-12-25|1|
--> |2024-01-01|1|
--> |2024-01-29|1|
--> |2024-02-26|1|
--> |2024-03-04|1|
--> |2024-12-30|2|
select id, date_format(sold, '%Y-%m-01') + interval 1 month as next, cast(date_format(sold, '%Y-%m-01') as date) as first from sale where id < 3 order by id;
--> |id|next|first|
--> |1|2024-02-01|2024-01-01|
--> |2|2024-02-01|2024-01-01|
