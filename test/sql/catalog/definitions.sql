create table t (a int, b bigint, n numeric(10,2), f float8, s text, v varchar(9), d date, at timestamptz, ok bool, list int[], j jsonb, "Odd name" int);
--> CREATE TABLE
create table u (a int, x text);
--> CREATE TABLE
create view v01 as select * from t;
--> CREATE VIEW
create view v02 as select a + 1 as p, a + b * 2 q, (a + b) * 2 r, a - (b - 1) w, -a m, n * 2 o, f / 2 g, s || 'x' || v c, -1 k, 1.50 e, 5000000000 big, null z, 'x' lit, true yes from t where a > 1 and (s = 'a' or v <> 'b') and not ok;
--> CREATE VIEW
create view v03 as select t.a, x from t join u on t.a = u.a left join u w using (x) cross join generate_series(1, 3) g where d >= '2024-01-01' and at < now() - interval '1 day';
--> CREATE VIEW
create view v04 as select s, count(*), sum(n) total, count(distinct a) filter (where ok) k, string_agg(v, ',' order by a desc) from t group by 1 having count(*) > 1 order by total desc nulls last, 1 limit 10 offset 2;
--> CREATE VIEW
create view v05 as select case when a > 1 then 'x' when a is null then s end c, case v when 'a' then 1 else 2.5 end e, coalesce(n, 0), nullif(a, 0), greatest(a, b) from t;
--> CREATE VIEW
create view v06 as select a from t where a in (1, 2) and v in ('a', 'b') and s not in ('c', 'd') and b between 1 and 5 and s like 'a%' and v ilike 'b' and a = any(list) and a is distinct from b and ok is not true;
--> CREATE VIEW
create view v07 as select a, (select max(x) from u where u.a = t.a) m from t where exists (select 1 from u where a = b) and a in (select a from t) and a > all (select a from u);
--> CREATE VIEW
create view v08 as with c as (select a, s from t), e(k) as materialized (select 1) select * from c, e where a = k;
--> CREATE VIEW
create view v09 as select a from t union all select a from u union select 1 order by 1;
--> CREATE VIEW
create view v10 as select distinct on (a) a, row_number() over (partition by s order by d desc), sum(b) over w, avg(f) over (order by a rows between 1 preceding and current row) from t window w as (order by a) order by a, d;
--> CREATE VIEW
create view v11 as select a::text at, n::int, s::varchar(3), '1'::int one, '2024-1-2'::date as day, extract(year from d) y, at at time zone 'UTC' z, substring(s from 2 for 3), trim(s), position('a' in s), upper(v), left(s, 1), current_date, list[1], array[a, 2], j ->> 'k' k from t;
--> CREATE VIEW
create view v12 as select q.a, w.* from (select a from t) q, (values (1, 'a'), (2, 'b')) w(i, l), lateral (select q.a + i z) z;
--> CREATE VIEW
create view v13 as select a, s, sum(b) from t group by rollup (a, s);
--> CREATE VIEW
create view v14 (first) as select distinct a + 1, s collate "C" from t order by a + 1;
--> CREATE VIEW
create view v15 as with recursive r(n) as (select 1 union all select n + 1 from r where n < 3) select n from r;
--> CREATE VIEW
create view v16 as select date_trunc('month', at) m, round(avg(a), 2) r from t group by date_trunc('month', at) order by 2;
--> CREATE VIEW
create view v17 as (select a from t union select a from u) except (select a from u order by 1 limit 1);
--> CREATE VIEW
create view v18 as select * from unnest(array[1, 2]) with ordinality e(el, i), t full join u using (a);
--> CREATE VIEW
select relname, pg_get_viewdef(oid) from pg_class where relname between 'v01' and 'v17' and relnamespace = 2200;
--> relname:name | pg_get_viewdef:text
--> v01 | ` SELECT a,\n    b,\n    n,\n    f,\n    s,\n    v,\n    d,\n    at,\n    ok,\n    list,\n    j,\n    \"Odd name\"\n   FROM t;`
--> v02 | ` SELECT (a + 1) AS p,\n    (a + (b * 2)) AS q,\n    ((a + b) * 2) AS r,\n    (a - (b - 1)) AS w,\n    (- a) AS m,\n    (n * (2)::numeric) AS o,\n    (f / (2)::double precision) AS g,\n    ((s || 'x'::text) || (v)::text) AS c,\n    '-1'::integer AS k,\n    1.50 AS e,\n    '5000000000'::bigint AS big,\n    NULL::text AS z,\n    'x'::text AS lit,\n    true AS yes\n   FROM t\n  WHERE ((a > 1) AND ((s = 'a'::text) OR ((v)::text <> 'b'::text)) AND (NOT ok));`
--> v03 | ` SELECT t.a,\n    u.x\n   FROM (((t\n     JOIN u ON ((t.a = u.a)))\n     LEFT JOIN u w USING (x))\n     CROSS JOIN generate_series(1, 3) g(g))\n  WHERE ((t.d >= '2024-01-01'::date) AND (t.at < (now() - '1 day'::interval)));`
--> v04 | ` SELECT s,\n    count(*) AS count,\n    sum(n) AS total,\n    count(DISTINCT a) FILTER (WHERE ok) AS k,\n    string_agg((v)::text, ','::text ORDER BY a DESC) AS string_agg\n   FROM t\n  GROUP BY s\n HAVING (count(*) > 1)\n  ORDER BY (sum(n)) DESC NULLS LAST, s\n OFFSET 2\n LIMIT 10;`
--> v05 | ` SELECT\n        CASE\n            WHEN (a > 1) THEN 'x'::text\n            WHEN (a IS NULL) THEN s\n            ELSE NULL::text\n        END AS c,\n        CASE v\n            WHEN 'a'::text THEN (1)::numeric\n            ELSE 2.5\n        END AS e,\n    COALESCE(n, (0)::numeric) AS \"coalesce\",\n    NULLIF(a, 0) AS \"nullif\",\n    GREATEST((a)::bigint, b) AS \"greatest\"\n   FROM t;`
--> v06 | ` SELECT a\n   FROM t\n  WHERE ((a = ANY (ARRAY[1, 2])) AND ((v)::text = ANY ((ARRAY['a'::character varying, 'b'::character varying])::text[])) AND (s <> ALL (ARRAY['c'::text, 'd'::text])) AND ((b >= 1) AND (b <= 5)) AND (s ~~ 'a%'::text) AND ((v)::text ~~* 'b'::text) AND (a = ANY (list)) AND (a IS DISTINCT FROM b) AND (ok IS NOT TRUE));`
--> v07 | ` SELECT a,\n    ( SELECT max(u.x) AS max\n           FROM u\n          WHERE (u.a = t.a)) AS m\n   FROM t\n  WHERE ((EXISTS ( SELECT 1\n           FROM u\n          WHERE (u.a = t.b))) AND (a IN ( SELECT t_1.a\n           FROM t t_1)) AND (a > ALL ( SELECT u.a\n           FROM u)));`
--> v08 | ` WITH c AS (\n         SELECT t.a,\n            t.s\n           FROM t\n        ), e(k) AS MATERIALIZED (\n         SELECT 1 AS \"?column?\"\n        )\n SELECT c.a,\n    c.s,\n    e.k\n   FROM c,\n    e\n  WHERE (c.a = e.k);`
--> v09 | `(\n         SELECT t.a\n           FROM t\n        UNION ALL\n         SELECT u.a\n           FROM u\n) UNION\n SELECT 1 AS a\n  ORDER BY 1;`
--> v10 | ` SELECT DISTINCT ON (a) a,\n    row_number() OVER (PARTITION BY s ORDER BY d DESC) AS row_number,\n    sum(b) OVER w AS sum,\n    avg(f) OVER (ORDER BY a ROWS BETWEEN 1 PRECEDING AND CURRENT ROW) AS avg\n   FROM t\n  WINDOW w AS (ORDER BY a)\n  ORDER BY a, d;`
--> v11 | ` SELECT (a)::text AS at,\n    (n)::integer AS n,\n    (s)::character varying(3) AS s,\n    1 AS one,\n    '2024-01-02'::date AS day,\n    EXTRACT(year FROM d) AS y,\n    (at AT TIME ZONE 'UTC'::text) AS z,\n    SUBSTRING(s FROM 2 FOR 3) AS \"substring\",\n    TRIM(BOTH FROM s) AS btrim,\n    POSITION(('a'::text) IN (s)) AS \"position\",\n    upper((v)::text) AS upper,\n    \"left\"(s, 1) AS \"left\",\n    CURRENT_DATE AS \"current_date\",\n    list[1] AS list,\n    ARRAY[a, 2] AS \"array\",\n    (j ->> 'k'::text) AS k\n   FROM t;`
--> v12 | ` SELECT q.a,\n    w.i,\n    w.l\n   FROM ( SELECT t.a\n           FROM t) q,\n    ( VALUES (1,'a'::text), (2,'b'::text)) w(i, l),\n    LATERAL ( SELECT (q.a + w.i) AS z) z;`
--> v13 | ` SELECT a,\n    s,\n    sum(b) AS sum\n   FROM t\n  GROUP BY ROLLUP(a, s);`
--> v14 | ` SELECT DISTINCT (a + 1) AS first,\n    (s COLLATE \"C\") AS s\n   FROM t\n  ORDER BY (a + 1);`
--> v15 | ` WITH RECURSIVE r(n) AS (\n         SELECT 1 AS \"?column?\"\n        UNION ALL\n         SELECT (r_1.n + 1)\n           FROM r r_1\n          WHERE (r_1.n < 3)\n        )\n SELECT n\n   FROM r;`
--> v16 | ` SELECT date_trunc('month'::text, at) AS m,\n    round(avg(a), 2) AS r\n   FROM t\n  GROUP BY (date_trunc('month'::text, at))\n  ORDER BY (round(avg(a), 2));`
--> v17 | `(\n         SELECT t.a\n           FROM t\n        UNION\n         SELECT u.a\n           FROM u\n) EXCEPT\n( SELECT u.a\n   FROM u\n  ORDER BY u.a\n LIMIT 1);`
select relname, pg_get_viewdef(oid, true) from pg_class where relname between 'v01' and 'v17' and relnamespace = 2200;
--> relname:name | pg_get_viewdef:text
--> v01 | ` SELECT a,\n    b,\n    n,\n    f,\n    s,\n    v,\n    d,\n    at,\n    ok,\n    list,\n    j,\n    \"Odd name\"\n   FROM t;`
--> v02 | ` SELECT a + 1 AS p,\n    a + b * 2 AS q,\n    (a + b) * 2 AS r,\n    a - (b - 1) AS w,\n    - a AS m,\n    n * 2::numeric AS o,\n    f / 2::double precision AS g,\n    (s || 'x'::text) || v::text AS c,\n    '-1'::integer AS k,\n    1.50 AS e,\n    '5000000000'::bigint AS big,\n    NULL::text AS z,\n    'x'::text AS lit,\n    true AS yes\n   FROM t\n  WHERE a > 1 AND (s = 'a'::text OR v::text <> 'b'::text) AND NOT ok;`
--> v03 | ` SELECT t.a,\n    u.x\n   FROM t\n     JOIN u ON t.a = u.a\n     LEFT JOIN u w USING (x)\n     CROSS JOIN generate_series(1, 3) g(g)\n  WHERE t.d >= '2024-01-01'::date AND t.at < (now() - '1 day'::interval);`
--> v04 | ` SELECT s,\n    count(*) AS count,\n    sum(n) AS total,\n    count(DISTINCT a) FILTER (WHERE ok) AS k,\n    string_agg(v::text, ','::text ORDER BY a DESC) AS string_agg\n   FROM t\n  GROUP BY s\n HAVING count(*) > 1\n  ORDER BY (sum(n)) DESC NULLS LAST, s\n OFFSET 2\n LIMIT 10;`
--> v05 | ` SELECT\n        CASE\n            WHEN a > 1 THEN 'x'::text\n            WHEN a IS NULL THEN s\n            ELSE NULL::text\n        END AS c,\n        CASE v\n            WHEN 'a'::text THEN 1::numeric\n            ELSE 2.5\n        END AS e,\n    COALESCE(n, 0::numeric) AS \"coalesce\",\n    NULLIF(a, 0) AS \"nullif\",\n    GREATEST(a::bigint, b) AS \"greatest\"\n   FROM t;`
--> v06 | ` SELECT a\n   FROM t\n  WHERE (a = ANY (ARRAY[1, 2])) AND (v::text = ANY (ARRAY['a'::character varying, 'b'::character varying]::text[])) AND (s <> ALL (ARRAY['c'::text, 'd'::text])) AND b >= 1 AND b <= 5 AND s ~~ 'a%'::text AND v::text ~~* 'b'::text AND (a = ANY (list)) AND a IS DISTINCT FROM b AND ok IS NOT TRUE;`
--> v07 | ` SELECT a,\n    ( SELECT max(u.x) AS max\n           FROM u\n          WHERE u.a = t.a) AS m\n   FROM t\n  WHERE (EXISTS ( SELECT 1\n           FROM u\n          WHERE u.a = t.b)) AND (a IN ( SELECT t_1.a\n           FROM t t_1)) AND (a > ALL ( SELECT u.a\n           FROM u));`
--> v08 | ` WITH c AS (\n         SELECT t.a,\n            t.s\n           FROM t\n        ), e(k) AS MATERIALIZED (\n         SELECT 1 AS \"?column?\"\n        )\n SELECT c.a,\n    c.s,\n    e.k\n   FROM c,\n    e\n  WHERE c.a = e.k;`
--> v09 | `(\n         SELECT t.a\n           FROM t\n        UNION ALL\n         SELECT u.a\n           FROM u\n) UNION\n SELECT 1 AS a\n  ORDER BY 1;`
--> v10 | ` SELECT DISTINCT ON (a) a,\n    row_number() OVER (PARTITION BY s ORDER BY d DESC) AS row_number,\n    sum(b) OVER w AS sum,\n    avg(f) OVER (ORDER BY a ROWS BETWEEN 1 PRECEDING AND CURRENT ROW) AS avg\n   FROM t\n  WINDOW w AS (ORDER BY a)\n  ORDER BY a, d;`
--> v11 | ` SELECT a::text AS at,\n    n::integer AS n,\n    s::character varying(3) AS s,\n    1 AS one,\n    '2024-01-02'::date AS day,\n    EXTRACT(year FROM d) AS y,\n    (at AT TIME ZONE 'UTC'::text) AS z,\n    SUBSTRING(s FROM 2 FOR 3) AS \"substring\",\n    TRIM(BOTH FROM s) AS btrim,\n    POSITION(('a'::text) IN (s)) AS \"position\",\n    upper(v::text) AS upper,\n    \"left\"(s, 1) AS \"left\",\n    CURRENT_DATE AS \"current_date\",\n    list[1] AS list,\n    ARRAY[a, 2] AS \"array\",\n    j ->> 'k'::text AS k\n   FROM t;`
--> v12 | ` SELECT q.a,\n    w.i,\n    w.l\n   FROM ( SELECT t.a\n           FROM t) q,\n    ( VALUES (1,'a'::text), (2,'b'::text)) w(i, l),\n    LATERAL ( SELECT q.a + w.i AS z) z;`
--> v13 | ` SELECT a,\n    s,\n    sum(b) AS sum\n   FROM t\n  GROUP BY ROLLUP(a, s);`
--> v14 | ` SELECT DISTINCT a + 1 AS first,\n    s COLLATE \"C\" AS s\n   FROM t\n  ORDER BY (a + 1);`
--> v15 | ` WITH RECURSIVE r(n) AS (\n         SELECT 1 AS \"?column?\"\n        UNION ALL\n         SELECT r_1.n + 1\n           FROM r r_1\n          WHERE r_1.n < 3\n        )\n SELECT n\n   FROM r;`
--> v16 | ` SELECT date_trunc('month'::text, at) AS m,\n    round(avg(a), 2) AS r\n   FROM t\n  GROUP BY (date_trunc('month'::text, at))\n  ORDER BY (round(avg(a), 2));`
--> v17 | `(\n         SELECT t.a\n           FROM t\n        UNION\n         SELECT u.a\n           FROM u\n) EXCEPT\n( SELECT u.a\n   FROM u\n  ORDER BY u.a\n LIMIT 1);`
create table defaults (a int default -1, b bigint default 1 + 2, c text default 'it''s', d varchar(3) default 'a' || 'b', e bool default 'no', f date default current_date, g timestamp default '2024-01-01', h numeric(5,1) default 1.5, i uuid default gen_random_uuid(), j jsonb default '{"a":1}', k int[] default '{}', l char(2) default 'x', m float8 default 0, n timestamptz default current_timestamp, o smallint default '5',
  check (length(c) > 0 or d is null), check (d in ('x', 'y')), check (h > 0 and h <= 99.5), check (c ~ '^a'), check (g > f), check (l <> ''), check (m > 0));
--> CREATE TABLE
select column_name, column_default from information_schema.columns where table_name = 'defaults';
--> column_name:name | column_default:varchar
--> a | '-1'::integer
--> b | (1 + 2)
--> c | 'it''s'::text
--> d | ('a'::text || 'b'::text)
--> e | false
--> f | CURRENT_DATE
--> g | '2024-01-01 00:00:00'::timestamp without time zone
--> h | 1.5
--> i | gen_random_uuid()
--> j | '{"a": 1}'::jsonb
--> k | '{}'::integer[]
--> l | 'x'::bpchar
--> m | 0
--> n | CURRENT_TIMESTAMP
--> o | '5'::smallint
select conname, pg_get_constraintdef(oid), pg_get_constraintdef(oid, true) from pg_constraint where conrelid = 'defaults'::regclass;
--> conname:name | pg_get_constraintdef:text | pg_get_constraintdef:text
--> defaults_c_check | CHECK ((c ~ '^a'::text)) | CHECK (c ~ '^a'::text)
--> defaults_check | CHECK (((length(c) > 0) OR (d IS NULL))) | CHECK (length(c) > 0 OR d IS NULL)
--> defaults_check1 | CHECK ((g > f)) | CHECK (g > f)
--> defaults_d_check | CHECK (((d)::text = ANY ((ARRAY['x'::character varying, 'y'::character varying])::text[]))) | CHECK (d::text = ANY (ARRAY['x'::character varying, 'y'::character varying]::text[]))
--> defaults_h_check | CHECK (((h > (0)::numeric) AND (h <= 99.5))) | CHECK (h > 0::numeric AND h <= 99.5)
--> defaults_l_check | CHECK ((l <> ''::bpchar)) | CHECK (l <> ''::bpchar)
--> defaults_m_check | CHECK ((m > (0)::double precision)) | CHECK (m > 0::double precision)
