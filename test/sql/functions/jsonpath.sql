select p::jsonpath from unnest(array['$', 'strict $.a."b c"[*]', 'lax $.*.**{1 to last}[0, 2 to last - 1]', '$ ? (@.a > 1 && (@.b == "x" || !(@.c <> null)))', '1 + 2 * -$.a % (3 - 1)',
  '$x.size().type()', 'exists($.a) || ($.b starts with "a") is unknown', '$ ? (@ like_regex "^a\\d" flag "iq")', '(1).abs()', '-1.50e1', '$.**{2}', null]) p;
--> p:jsonpath
--> $
--> $"x".size().type()
--> $.**{2}
--> $.*.**{1 to last}[0,2 to last - 1]
--> $?(@ like_regex "^a\\d" flag "iq")
--> $?(@."a" > 1 && (@."b" == "x" || !(@."c" != null)))
--> (1 + (2 * -$."a") % (3 - 1))
--> (1).abs()
--> (exists ($."a") || ($."b" starts with "a") is unknown)
--> -15.0
--> NULL
--> strict $."a"."b c"[*]
select p, pg_input_is_valid(p, 'jsonpath') from unnest(array['', '$.', '$[', '@', 'last', '$ ? (1)', '1 && 2', 'a', '$ ? (@ like_regex "(")', '"a', '$ $']) p;
--> p:text | pg_input_is_valid:bool
--> "a | f
--> $ $ | f
--> $ ? (1) | f
--> $ ? (@ like_regex "(") | f
--> $. | f
--> $[ | f
--> 1 && 2 | f
--> @ | f
--> `` | f
--> a | f
--> last | f
select '$.a ]'::jsonpath;
--> ERROR 42601: syntax error at or near "]" of jsonpath input
create temp table d as select '{"a": [1, 2.5, -3, "4", null], "o": {"x": {"y": true}, "s": "Abc"}, "l": [{"k": 1}, {"k": 2, "m": 0}]}'::jsonb d;
--> SELECT 1
select p, jsonb_path_query_array(d, p::jsonpath, '{"v": 2}'), jsonb_path_query_first(d, p::jsonpath, '{"v": 2}'), jsonb_path_exists(d, p::jsonpath, '{"v": 2}') from d, unnest(array[
  '$.a[*]', '$.a[last]', '$.a[1 to 2, 0]', '$.a[9]', '$.missing', '$.l.k', '$.o.*', '$.o.**', 'strict $.**.k', '$.o[0].s', '$.a ? (@ > 1)', '$.a ? (@ >= $v || @ == null)', '$.l ? (exists (@.m)).k',
  '$.a ? ((@ > 0) is unknown)', '$.o ? (@.s starts with "A").s', '$.o.s ? (@ like_regex "^a" flag "i")', '$.a.size()', '$.a[*].type()', '$.a[0 to 2].abs()', '$.a[1].floor()', '$.a[1].ceiling()',
  '$.a[3].double()', '$.a[1].integer()', '$.a[3].number()', '$.a[0].string()', '$.a[0].boolean()', '$.a[0] / 3 + 1', '-$.l[*].k', '$.a[*] > 2', '$.a[0] == "1"', null]) p;
--> p:text | jsonb_path_query_array:jsonb | jsonb_path_query_first:jsonb | jsonb_path_exists:bool
--> $.a ? ((@ > 0) is unknown) | ["4"] | "4" | t
--> $.a ? (@ > 1) | [2.5] | 2.5 | t
--> $.a ? (@ >= $v || @ == null) | [2.5, null] | 2.5 | t
--> $.a.size() | [5] | 5 | t
--> $.a[*] > 2 | [true] | true | t
--> $.a[*] | [1, 2.5, -3, "4", null] | 1 | t
--> $.a[*].type() | ["number", "number", "number", "string", "null"] | "number" | t
--> $.a[0 to 2].abs() | [1, 2.5, 3] | 1 | t
--> $.a[0] / 3 + 1 | [1.33333333333333333333] | 1.33333333333333333333 | t
--> $.a[0] == "1" | [null] | null | t
--> $.a[0].boolean() | [true] | true | t
--> $.a[0].string() | ["1"] | "1" | t
--> $.a[1 to 2, 0] | [2.5, -3, 1] | 2.5 | t
--> $.a[1].ceiling() | [3] | 3 | t
--> $.a[1].floor() | [2] | 2 | t
--> $.a[1].integer() | [3] | 3 | t
--> $.a[3].double() | [4] | 4 | t
--> $.a[3].number() | [4] | 4 | t
--> $.a[9] | [] | NULL | f
--> $.a[last] | [null] | null | t
--> $.l ? (exists (@.m)).k | [2] | 2 | t
--> $.l.k | [1, 2] | 1 | t
--> $.missing | [] | NULL | f
--> $.o ? (@.s starts with "A").s | ["Abc"] | "Abc" | t
--> $.o.* | ["Abc", {"y": true}] | "Abc" | t
--> $.o.** | [{"s": "Abc", "x": {"y": true}}, "Abc", {"y": true}, true] | {"s": "Abc", "x": {"y": true}} | t
--> $.o.s ? (@ like_regex "^a" flag "i") | ["Abc"] | "Abc" | t
--> $.o[0].s | ["Abc"] | "Abc" | t
--> -$.l[*].k | [-1, -2] | -1 | t
--> NULL | NULL | NULL | NULL
--> strict $.**.k | [1, 2] | 1 | t
select p, d @? p::jsonpath, d @@ p::jsonpath, jsonb_path_match(d, p::jsonpath, silent => true) from d, unnest(array['$.a[*] > 2', '$.a[0] == 5', '$.o.x.y', '$.a', 'strict $.z', '$.a[0] / 0', null]) p;
--> p:text | ?column?:bool | ?column?:bool | jsonb_path_match:bool
--> $.a | t | NULL | NULL
--> $.a[*] > 2 | t | t | t
--> $.a[0] / 0 | NULL | NULL | NULL
--> $.a[0] == 5 | t | f | f
--> $.o.x.y | t | t | t
--> NULL | NULL | NULL | NULL
--> strict $.z | NULL | NULL | NULL
select jsonb_path_query(d, '$.l[*]') from d;
--> jsonb_path_query:jsonb
--> {"k": 1}
--> {"k": 2, "m": 0}
select jsonb_path_query(d, 'strict $.z') from d;
--> ERROR 2203A: JSON object does not contain key "z"
select jsonb_path_query(d, 'strict $.a[9]') from d;
--> ERROR 22033: jsonpath array subscript is out of bounds
select jsonb_path_query(d, 'strict $.a.b') from d;
--> ERROR 2203A: jsonpath member accessor can only be applied to an object
select jsonb_path_query(d, '$.a + 1') from d;
--> ERROR 22038: left operand of jsonpath operator + is not a single numeric value
select jsonb_path_query(d, '$.o.abs()') from d;
--> ERROR 22036: jsonpath item method .abs() can only be applied to a numeric value
select jsonb_path_query(d, '$nope') from d;
--> ERROR 42704: could not find jsonpath variable "nope"
select jsonb_path_match(d, '$.a') from d;
--> ERROR 22038: single boolean result is expected
