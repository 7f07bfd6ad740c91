select s, s::text[] from unnest(array['{}', '{a, b c ,NULL,"NULL","",null}', ' { {1,2} , {3,4} } ', '[0:1]={a,b}', '[2][-1:-1]={{a},{b}}', '{"a\"b","c\\d",e\,f,"{"}', '{{},{}}', null]) s;
--> s:text | s:text[]
--> NULL | NULL
--> [0:1]={a,b} | [0:1]={a,b}
--> [2][-1:-1]={{a},{b}} | [1:2][-1:-1]={{a},{b}}
--> ` { {1,2} , {3,4} } ` | {{1,2},{3,4}}
--> {"a\"b","c\\d",e\,f,"{"} | {"a\"b","c\\d","e,f","{"}
--> {a, b c ,NULL,"NULL","",null} | {a,"b c",NULL,"NULL","",NULL}
--> {{},{}} | {}
--> {} | {}
select s, pg_input_is_valid(s, 'int4[]') from unnest(array['', '{', '{1,}', '{,1}', '{1}x', '{{1},2}', '{1,{2}}', '{{1},{2,3}}', '[1:2]={1}', '{"1"2}', '{a}', '[2:1]={}', '{{{{{{{1}}}}}}}']) s;
--> s:text | pg_input_is_valid:bool
--> [1:2]={1} | f
--> [2:1]={} | f
--> `` | f
--> { | f
--> {"1"2} | f
--> {,1} | f
--> {1,{2}} | f
--> {1,} | f
--> {1}x | f
--> {a} | f
--> {{1},2} | f
--> {{1},{2,3}} | f
--> {{{{{{{1}}}}}}} | f
select '{1,2'::int4[];
--> ERROR 22P02: malformed array literal: "{1,2"
select '{1.5,null}'::numeric[]::int4[], '[3:3]={1}'::int4[]::text[], '{1.005}'::numeric(4,2)[], '{t,f}'::bool[], array[date '2020-01-01'], array[interval '1 day 1 sec'], array['\x01'::bytea], array[1.5::float8];
--> int4:int4[] | text:text[] | numeric:numeric(4,2)[] | bool:bool[] | array:date[] | array:interval[] | array:bytea[] | array:float8[]
--> {2,NULL} | [3:3]={1} | {1.01} | {t,f} | {2020-01-01} | {"1 day 00:00:01"} | {"\\x01"} | {1.5}
select array[[1, 2], [3, null]], array[array[]::int4[], null], array[null::text];
--> array:int4[] | array:int4[] | array:text[]
--> {{1,2},{3,NULL}} | {} | {NULL}
select array[array[1], array[2, 3]];
--> ERROR 2202E: multidimensional arrays must have array expressions with matching dimensions

create temp table a (a int4[]);
--> CREATE TABLE
insert into a values ('{}'), ('{1,2,null,2}'), ('[0:2]={5,6,7}'), ('{3}'), (null);
--> INSERT 0 5
create temp table m as select a from a union all values ('{{1,2,3},{4,5,6}}'::int4[]);
--> SELECT 6
select a, cardinality(a), array_ndims(a), array_dims(a), array_length(a, 1), array_lower(a, 1), array_upper(a, 2), array_to_string(a, '-'), array_to_string(a, '', '*') from m order by a;
--> a:int4[] | cardinality:int4 | array_ndims:int4 | array_dims:text | array_length:int4 | array_lower:int4 | array_upper:int4 | array_to_string:text | array_to_string:text
--> {} | 0 | NULL | NULL | NULL | NULL | NULL | `` | ``
--> {{1,2,3},{4,5,6}} | 6 | 2 | [1:2][1:3] | 2 | 1 | 3 | 1-2-3-4-5-6 | 123456
--> {1,2,NULL,2} | 4 | 1 | [1:4] | 4 | 1 | NULL | 1-2-2 | 12*2
--> {3} | 1 | 1 | [1:1] | 1 | 1 | NULL | 3 | 3
--> [0:2]={5,6,7} | 3 | 1 | [0:2] | 3 | 0 | NULL | 5-6-7 | 567
--> NULL | NULL | NULL | NULL | NULL | NULL | NULL | NULL | NULL
select a[1], a[0], a[2][3], a[null], a[2:3], a[:1], a[2:], a[9:], a[1:2][2:3], a[2][2:] from m;
--> a:int4 | a:int4 | a:int4 | a:int4 | a:int4[] | a:int4[] | a:int4[] | a:int4[] | a:int4[] | a:int4[]
--> 1 | NULL | NULL | NULL | {2,NULL} | {1} | {2,NULL,2} | {} | {} | {}
--> 3 | NULL | NULL | NULL | {} | {3} | {} | {} | {} | {}
--> 6 | 5 | NULL | NULL | {7} | {5,6} | {7} | {} | {} | {}
--> NULL | NULL | 6 | NULL | {{4,5,6}} | {{1,2,3}} | {{4,5,6}} | {} | {{2,3},{5,6}} | {{2,3},{5,6}}
--> NULL | NULL | NULL | NULL | NULL | NULL | NULL | NULL | NULL | NULL
--> NULL | NULL | NULL | NULL | {} | {} | {} | {} | {} | {}
select a || 9, 9 || a, a || a, array_append(a, null), array_prepend(0, a), array_cat(a, '{8}'), array_cat(null, a) from a;
--> ?column?:int4[] | ?column?:int4[] | ?column?:int4[] | array_append:int4[] | array_prepend:int4[] | array_cat:int4[] | array_cat:int4[]
--> [0:3]={5,6,7,9} | [0:3]={9,5,6,7} | [0:5]={5,6,7,5,6,7} | [0:3]={5,6,7,NULL} | [0:3]={0,5,6,7} | [0:3]={5,6,7,8} | [0:2]={5,6,7}
--> {1,2,NULL,2,9} | {9,1,2,NULL,2} | {1,2,NULL,2,1,2,NULL,2} | {1,2,NULL,2,NULL} | {0,1,2,NULL,2} | {1,2,NULL,2,8} | {1,2,NULL,2}
--> {3,9} | {9,3} | {3,3} | {3,NULL} | {0,3} | {3,8} | {3}
--> {9} | {9} | NULL | {NULL} | {0} | {8} | NULL
--> {9} | {9} | {} | {NULL} | {0} | {8} | {}
select array[[1, 2]] || array[3, 4], array[3, 4] || array[[1, 2]], array[1] || 2.5;
--> ?column?:int4[] | ?column?:int4[] | ?column?:numeric[]
--> {{1,2},{3,4}} | {{3,4},{1,2}} | {1,2.5}
select array[[1, 2]] || array[3];
--> ERROR 2202E: cannot concatenate incompatible arrays
select array_append(array[[1]], 2);
--> ERROR 22000: argument must be empty or one-dimensional array
select array_position(a, 2), array_position(a, 2, 3), array_position(a, null), array_positions(a, 2), array_remove(a, 2), array_remove(a, null), array_replace(a, 6, null), array_replace(a, null, 0) from a;
--> array_position:int4 | array_position:int4 | array_position:int4 | array_positions:int4[] | array_remove:int4[] | array_remove:int4[] | array_replace:int4[] | array_replace:int4[]
--> 2 | 4 | 3 | {2,4} | {1,NULL} | {1,2,2} | {1,2,NULL,2} | {1,2,0,2}
--> NULL | NULL | NULL | NULL | NULL | NULL | NULL | NULL
--> NULL | NULL | NULL | {} | [0:2]={5,6,7} | [0:2]={5,6,7} | [0:2]={5,NULL,7} | [0:2]={5,6,7}
--> NULL | NULL | NULL | {} | {3} | {3} | {3} | {3}
--> NULL | NULL | NULL | {} | {} | {} | {} | {}
select array_position(array[[1]], 1);
--> ERROR 0A000: searching for elements in multidimensional arrays is not supported
select array_remove(array[[1]], 1);
--> ERROR 0A000: removing elements from multidimensional arrays is not supported
select a @> '{2,1}', a <@ '{3,5,6,7}', a && '{null,3}', a @> '{}', a @> '{null}', 2 = any (a), 9 = any (a), null = any (a), 0 < all (a) from m;
--> ?column?:bool | ?column?:bool | ?column?:bool | ?column?:bool | ?column?:bool | ?column?:bool | ?column?:bool | ?column?:bool | ?column?:bool
--> NULL | NULL | NULL | NULL | NULL | NULL | NULL | NULL | NULL
--> f | t | f | t | f | f | f | NULL | t
--> f | t | f | t | f | f | f | f | t
--> f | t | t | t | f | f | f | NULL | t
--> t | f | f | t | f | t | NULL | NULL | NULL
--> t | f | t | t | f | t | f | NULL | t
select array[1.0] = array[1.00], array[1.0] @> array[1.00], array['a '::char(2)] = array['a'::bpchar], '[0:0]={1}'::int4[] = '{1}', array[-1.5, 10] < array[-1.25], array['nan'::float8] > array['inf'::float8];
--> ?column?:bool | ?column?:bool | ?column?:bool | ?column?:bool | ?column?:bool | ?column?:bool
--> t | t | t | f | t | t
select trim_array(a, 1) from m where cardinality(a) > 0 or a is null;
--> trim_array:int4[]
--> NULL
--> {1,2,NULL}
--> {5,6}
--> {{1,2,3}}
--> {}
select trim_array(array[1], 2);
--> ERROR 2202E: number of elements to trim must be between 0 and 1
select array_fill(7, array[2, 2]), array_fill(null::text, array[2], array[0]), array_fill(1, '{}'), array_fill(1, '{0}');
--> array_fill:int4[] | array_fill:text[] | array_fill:int4[] | array_fill:int4[]
--> {{7,7},{7,7}} | [0:1]={NULL,NULL} | {} | {}
select array_fill(1, null);
--> ERROR 22004: dimension array or low bound array cannot be null
select array_fill(1, array[100000, 100000]);
--> ERROR 54000: array size exceeds the maximum allowed (134217727)
select cardinality(array_shuffle(a)), array_shuffle(a) @> array_remove(a, null), array_sample(a, 0), array_sample(array[4, 4], 1) from a;
--> cardinality:int4 | ?column?:bool | array_sample:int4[] | array_sample:int4[]
--> 0 | t | {} | {4}
--> 1 | t | {} | {4}
--> 3 | t | {} | {4}
--> 4 | t | {} | {4}
--> NULL | NULL | NULL | {4}
select array_sample(array[1], 2);
--> ERROR 22023: sample size must be between 0 and 1
select a, unnest(a) from m;
--> a:int4[] | unnest:int4
--> [0:2]={5,6,7} | 5
--> [0:2]={5,6,7} | 6
--> [0:2]={5,6,7} | 7
--> {1,2,NULL,2} | 1
--> {1,2,NULL,2} | 2
--> {1,2,NULL,2} | 2
--> {1,2,NULL,2} | NULL
--> {3} | 3
--> {{1,2,3},{4,5,6}} | 1
--> {{1,2,3},{4,5,6}} | 2
--> {{1,2,3},{4,5,6}} | 3
--> {{1,2,3},{4,5,6}} | 4
--> {{1,2,3},{4,5,6}} | 5
--> {{1,2,3},{4,5,6}} | 6
select a, generate_subscripts(a, 1), generate_subscripts(a, 1, true) from m;
--> a:int4[] | generate_subscripts:int4 | generate_subscripts:int4
--> [0:2]={5,6,7} | 0 | 2
--> [0:2]={5,6,7} | 1 | 1
--> [0:2]={5,6,7} | 2 | 0
--> {1,2,NULL,2} | 1 | 4
--> {1,2,NULL,2} | 2 | 3
--> {1,2,NULL,2} | 3 | 2
--> {1,2,NULL,2} | 4 | 1
--> {3} | 1 | 1
--> {{1,2,3},{4,5,6}} | 1 | 2
--> {{1,2,3},{4,5,6}} | 2 | 1
select array_agg(a order by a) from (values (array[1, 2]), (array[3, 4])) t(a);
--> array_agg:int4[]
--> {{1,2},{3,4}}
select array_agg(a) from (values (array[1, 2]), (array[3])) t(a);
--> ERROR 2202E: cannot accumulate arrays of different dimensionality

select row(1, 'a b', null, '', 'q"\', array[1, 2], row(2.5, true)), row(), array[row(1, 'a'), null];
--> row:record | row:record | array:record[]
--> (1,"a b",,"","q""\\","{1,2}","(2.5,t)") | () | {"(1,a)",NULL}
select r from (values (row(2, 'a'::text)), (row(1, null::text)), (row(1, 'b'::text))) t(r) order by r;
--> r:record
--> (1,b)
--> (1,)
--> (2,a)
select * from unnest(array[row(1, 'a'::text), row(2, 'b'::text)]) t(a int4, b text);
--> a:int4 | b:text
--> 1 | a
--> 2 | b

select generate_series(1, 3), generate_series(10::int8, 1, -4), generate_series(0.5, 1.6, 0.25), generate_series(1, null), generate_series(2, 1);
--> generate_series:int4 | generate_series:int8 | generate_series:numeric | generate_series:int4 | generate_series:int4
--> 1 | 10 | 0.5 | NULL | NULL
--> 2 | 6 | 0.75 | NULL | NULL
--> 3 | 2 | 1.00 | NULL | NULL
--> NULL | NULL | 1.25 | NULL | NULL
--> NULL | NULL | 1.50 | NULL | NULL
select generate_series(9223372036854775806, 9223372036854775807), generate_series(-2147483647, -2147483648, -1);
--> generate_series:int8 | generate_series:int4
--> 9223372036854775806 | -2147483647
--> 9223372036854775807 | -2147483648
select a, count(*), sum(b) from generate_series(0, 3) a, generate_series(1, a * 2048) b group by a;
--> a:int4 | count:int8 | sum:int8
--> 1 | 2048 | 2098176
--> 2 | 4096 | 8390656
--> 3 | 6144 | 18877440
set timezone = 'America/New_York';
--> SET
select generate_series(timestamp '2020-01-31', '2020-04-30', '1 month'), generate_series(timestamptz '2021-03-15', '2021-03-13', '-1 day'), generate_series(timestamptz '2021-03-14', '2021-03-16', '1 day', 'UTC');
--> generate_series:timestamp | generate_series:timestamptz | generate_series:timestamptz
--> 2020-01-31 00:00:00 | 2021-03-15 00:00:00-04 | 2021-03-14 00:00:00-05
--> 2020-02-29 00:00:00 | 2021-03-14 00:00:00-05 | 2021-03-15 01:00:00-04
--> 2020-03-29 00:00:00 | 2021-03-13 00:00:00-05 | NULL
--> 2020-04-29 00:00:00 | NULL | NULL
select generate_series(1, 2, 0);
--> ERROR 22023: step size cannot equal zero
select generate_series(1, 'inf'::numeric);
--> ERROR 22023: stop value cannot be infinity
select generate_series(now(), now(), '0');
--> ERROR 22023: step size cannot equal zero
