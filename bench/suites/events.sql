-- A wide, skewed log of page views, full of strings, in the manner of ClickBench. See functions.sql for the form of this file.
-- name: tables
create macro pick(n, salt, choices) as (hash(n, salt) % choices::ubigint)::bigint;
create macro skewed(n, salt, choices) as pow(choices, pick(n, salt, 1000000007) / 1000000007)::bigint;
create macro scrambled(key, salt) as (hash(key, salt) >> 1)::bigint;
create macro word(key, salt) as ['news', 'sport', 'video', 'recipe', 'weather', 'market', 'travel', 'search', 'погода', 'café'][pick(key, salt, 10) + 1]
    || substr(md5(pick(key, salt + 100, 3000)::text), 1, 2 + pick(key, salt, 5));
create macro address(page) as 'https://' || case when page % 7 = 0 then 'www.' else '' end || word(page % 5000, 1) || '.example/' || word(page, 2)
    || '/' || word(page, 3) || '?item=' || scrambled(page, 4);
create table hits as
select
    scrambled(n, 1) as watch_id, scrambled(visitor, 2) as user_id, (scrambled(visitor, 3) % 2000000000)::int as client_ip,
    skewed(n // 5000, 4, 6000)::int as site, skewed(visitor, 5, 9000)::int as region,
    moment, moment::date as day,
    address(page) as url, scrambled(page, 6) as url_hash,
    word(page, 7) || ' ' || word(page, 8) || case when page % 53 = 0 then ' Review' else '' end || ' - ' || word(page % 5000, 1) as title,
    case when pick(n, 9, 5) > 0 then address(skewed(n, 10, 3000000)) end as referer,
    case when pick(n, 11, 7) = 0 then word(phrase, 12) || ' ' || word(phrase, 13) else '' end as phrase,
    case when pick(n, 11, 7) = 0 then skewed(n, 14, 90) else 0 end::smallint as engine,
    case when pick(n, 15, 150) = 0 then skewed(n, 16, 18) else 0 end::smallint as advert,
    case when pick(visitor, 17, 15) = 0 then 'model ' || skewed(visitor, 18, 160) else '' end as phone,
    (800 + 20 * skewed(visitor, 19, 90))::smallint as width, (600 + 8 * skewed(visitor, 20, 90))::smallint as height,
    (pick(n, 21, 14) = 0)::smallint as refresh, pick(n, 22, 40) = 0 as download,
    ['en', 'de', 'fr', 'ru', 'es', 'ja', 'nl'][skewed(visitor, 23, 7)] as language, 'agent/' || skewed(visitor, 24, 2000) as agent,
    case when pick(n, 25, 10) > 0 then skewed(n, 26, 30000)::int end as load_time,
    case when pick(n, 27, 100) = 0 then (pick(n, 28, 50000) * 0.01)::decimal(10, 2) end as revenue
from (
    select n, timestamp '2024-07-01' + to_seconds(n * 2592000 // getvariable('row_count') + pick(n, 30, 3600)) as moment,
        case when pick(n, 31, 4) = 0 then skewed(n, 32, 100000) else 100000 + pick(n // 8, 33, 100000000) end as visitor,
        case when pick(n, 34, 6) = 0 then n else skewed(n, 35, 1000000) end as page, skewed(n, 36, 5000000) as phrase
    from range(getvariable('row_count')) as r(n));
-- name: scan/count
select count(*) as n from hits where advert <> 0;
-- name: scan/sums
select sum(advert) as adverts, count(*) as n, avg(width) as width, avg(load_time) as load_time, min(day) as since, max(day) as until from hits;
-- name: scan/point
select count(*) as n, max(moment) as latest from hits where url_hash = 4329478329847 or client_ip = 1234567;
-- name: distinct/users
select count(distinct user_id) as n from hits;
-- name: distinct/phrases
select count(distinct phrase) as n from hits;
-- name: distinct/urls
select count(distinct url) as n from hits;
-- name: distinct/regions
select region, count(distinct user_id) as users from hits group by region order by users desc, region limit 10;
-- name: distinct/mixed
select region, sum(advert) as adverts, count(*) as n, avg(width) as width, count(distinct user_id) as users from hits group by region order by n desc, region limit 10;
-- name: distinct/phones
select phone, count(distinct user_id) as users from hits where phone <> '' group by phone order by users desc, phone limit 10;
-- name: distinct/searchers
select phrase, count(distinct user_id) as users from hits where phrase <> '' group by phrase order by users desc, phrase limit 10;
-- name: group/phrases
select engine, phrase, count(*) as n from hits where phrase <> '' group by engine, phrase order by n desc, engine, phrase limit 10;
-- name: group/users
select user_id, count(*) as n from hits group by user_id order by n desc, user_id limit 10;
-- name: group/minutes
select user_id, extract(minute from moment)::int as m, phrase, count(*) as n from hits group by 1, 2, 3 order by n desc, user_id, m, phrase limit 10;
-- name: group/watches
select watch_id, client_ip, count(*) as n, sum(refresh) as refreshes, avg(width) as width from hits group by watch_id, client_ip order by n desc, watch_id limit 10;
-- name: group/urls
select url, count(*) as n from hits group by url order by n desc, url limit 10;
-- name: group/addresses
select client_ip, client_ip - 1 as a, client_ip - 2 as b, count(*) as n from hits group by 1, 2, 3 order by n desc, client_ip limit 10;
-- name: text/like
select count(*) as n from hits where url like '%sport1%';
-- name: text/titles
select phrase, min(url) as url, min(title) as title, count(*) as n, count(distinct user_id) as users from hits
where title like '%Review%' and url not like '%.video%' and phrase <> '' group by phrase order by n desc, phrase limit 10;
-- name: text/lengths
select site, avg(length(url)) as characters, count(*) as n from hits group by site having count(*) > 20000 order by n desc, site limit 25;
-- name: text/hosts
select regexp_replace(referer, '^https?://(?:www\.)?([^/]+)/.*$', '\1') as host, avg(length(referer)) as characters, count(*) as n, min(referer) as first
from hits where referer is not null group by 1 order by n desc, host limit 25;
-- name: top/rows
select * from hits where url like '%sport1%' order by moment, watch_id limit 10;
-- name: top/recent
select phrase, moment from hits where phrase <> '' order by moment, phrase limit 10;
-- name: top/text
select phrase from hits where phrase <> '' order by phrase limit 10;
-- name: top/slow
select url, title, load_time from hits where load_time is not null order by load_time desc, watch_id limit 10;
-- name: report/pages
select url, count(*) as n from hits where site = 2 and day between '2024-07-05' and '2024-07-25' and refresh = 0 group by url order by n desc, url limit 10 offset 100;
-- name: report/sources
select engine, case when engine = 0 and advert = 0 then referer else '' end as source, url, count(*) as n from hits
where site = 2 and refresh = 0 group by 1, 2, 3 order by n desc, url, engine, source limit 10;
-- name: report/hours
select date_trunc('hour', moment) as hour, count(*) as n, sum(revenue) as revenue from hits where site = 2 and not download group by 1 order by 1 limit 10 offset 10;
