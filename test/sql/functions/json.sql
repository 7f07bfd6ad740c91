select s::json, s::jsonb from unnest(array[' {"b": 1, "aa": [1.0, 1e2, -0], "b": {"z":null,"a":true}} ', '"\u00e9\n\ud83d\ude00\/"', '[ ]', '{ }', '1.50', 'null', null]) s;
--> s:json | s:jsonb
--> "\u00e9\n\ud83d\ude00\/" | "é\n😀/"
--> 1.50 | 1.50
--> NULL | NULL
--> [ ] | []
--> ` {\"b\": 1, \"aa\": [1.0, 1e2, -0], \"b\": {\"z\":null,\"a\":true}} ` | {"b": {"a": true, "z": null}, "aa": [1.0, 100, 0]}
--> null | null
--> { } | {}
select s, pg_input_is_valid(s, 'json'), pg_input_is_valid(s, 'jsonb') from unnest(array['', '{', '[1,]', '{"a"}', '{a:1}', '01', '1.', '-', '1e', 'tru', '"a', '"\x"', '"\u12"', '"\u0000"', '"\ud83d"', '1 2', '[1}', '1e999999']) s;
--> s:text | pg_input_is_valid:bool | pg_input_is_valid:bool
--> "\u0000" | t | f
--> "\u12" | f | f
--> "\ud83d" | t | f
--> "\x" | f | f
--> "a | f | f
--> - | f | f
--> 01 | f | f
--> 1 2 | f | f
--> 1. | f | f
--> 1e | f | f
--> 1e999999 | t | f
--> [1,] | f | f
--> [1} | f | f
--> `` | f | f
--> tru | f | f
--> { | f | f
--> {"a"} | f | f
--> {a:1} | f | f
select '{"a":}'::jsonb;
--> ERROR 22P02: invalid input syntax for type json
select '"\u0000"'::jsonb;
--> ERROR 22P05: unsupported Unicode escape sequence
select repeat('[', 100000)::jsonb;
--> ERROR 54001: stack depth limit exceeded

create temp table j (j json, b jsonb);
--> CREATE TABLE
insert into j select s::json, s::jsonb from unnest(array['{"a": {"b": [10, "x\ty", null]}, "c":null, "d" : "s"}', '[1, "a", [2, 3], {"a": 1}]', '"a"', '5', '[]', '{}', null]) s;
--> INSERT 0 7
select j -> 'a', j ->> 'd', j ->> 'c', j -> 0, j ->> -1, j #> '{a,b,1}', j #>> '{a,b,1}', j #> '{}', json_extract_path(j, '2', '0'), json_extract_path_text(j, 'd'), json_typeof(j), json_strip_nulls(j) from j;
--> ?column?:json | ?column?:text | ?column?:text | ?column?:json | ?column?:text | ?column?:json | ?column?:text | ?column?:json | json_extract_path:json | json_extract_path_text:text | json_typeof:text | json_strip_nulls:json
--> NULL | NULL | NULL | 1 | {"a": 1} | NULL | NULL | [1, "a", [2, 3], {"a": 1}] | 2 | NULL | array | [1,"a",[2,3],{"a":1}]
--> NULL | NULL | NULL | NULL | NULL | NULL | NULL | "a" | NULL | NULL | string | "a"
--> NULL | NULL | NULL | NULL | NULL | NULL | NULL | 5 | NULL | NULL | number | 5
--> NULL | NULL | NULL | NULL | NULL | NULL | NULL | NULL | NULL | NULL | NULL | NULL
--> NULL | NULL | NULL | NULL | NULL | NULL | NULL | [] | NULL | NULL | array | []
--> NULL | NULL | NULL | NULL | NULL | NULL | NULL | {} | NULL | NULL | object | {}
--> {"b": [10, "x\ty", null]} | s | NULL | NULL | NULL | "x\ty" | `x\ty` | {"a": {"b": [10, "x\ty", null]}, "c":null, "d" : "s"} | NULL | s | object | {"a":{"b":[10,"x\ty",null]},"d":"s"}
select b -> 'a', b ->> 'd', b -> 'c', b -> 0, b ->> -1, b #> '{a,b,-1}', b #>> '{}', b #> '{a,null}', jsonb_extract_path(b, 'a', 'b'), jsonb_extract_path_text(b, '1'), jsonb_typeof(b), jsonb_strip_nulls(b), b['a']['b'] from j;
--> ?column?:jsonb | ?column?:text | ?column?:jsonb | ?column?:jsonb | ?column?:text | ?column?:jsonb | ?column?:text | ?column?:jsonb | jsonb_extract_path:jsonb | jsonb_extract_path_text:text | jsonb_typeof:text | jsonb_strip_nulls:jsonb | b:jsonb
--> NULL | NULL | NULL | "a" | a | NULL | a | NULL | NULL | NULL | string | "a" | NULL
--> NULL | NULL | NULL | 1 | {"a": 1} | NULL | [1, "a", [2, 3], {"a": 1}] | NULL | NULL | a | array | [1, "a", [2, 3], {"a": 1}] | NULL
--> NULL | NULL | NULL | 5 | 5 | NULL | 5 | NULL | NULL | NULL | number | 5 | NULL
--> NULL | NULL | NULL | NULL | NULL | NULL | NULL | NULL | NULL | NULL | NULL | NULL | NULL
--> NULL | NULL | NULL | NULL | NULL | NULL | [] | NULL | NULL | NULL | array | [] | NULL
--> NULL | NULL | NULL | NULL | NULL | NULL | {} | NULL | NULL | NULL | object | {} | NULL
--> {"b": [10, "x\ty", null]} | s | null | NULL | NULL | null | {"a": {"b": [10, "x\ty", null]}, "c": null, "d": "s"} | NULL | [10, "x\ty", null] | NULL | object | {"a": {"b": [10, "x\ty", null]}, "d": "s"} | [10, "x\ty", null]
select b @> '{"a": {"b": [10.0]}}', b @> '"a"', b @> '[[3]]', b @> '[3]', '{}' <@ b, b ? 'a', b ?| '{c,z}', b ?& '{a,d}', jsonb_exists(b, 'c'), jsonb_exists_any(b, '{}'), jsonb_exists_all(b, '{}') from j;
--> ?column?:bool | ?column?:bool | ?column?:bool | ?column?:bool | ?column?:bool | ?column?:bool | ?column?:bool | ?column?:bool | jsonb_exists:bool | jsonb_exists_any:bool | jsonb_exists_all:bool
--> NULL | NULL | NULL | NULL | NULL | NULL | NULL | NULL | NULL | NULL | NULL
--> f | f | f | f | f | f | f | f | f | f | t
--> f | f | f | f | f | f | f | f | f | f | t
--> f | f | f | f | t | f | f | f | f | f | t
--> f | t | f | f | f | t | f | f | f | f | t
--> f | t | t | f | f | t | f | f | f | f | t
--> t | f | f | f | t | t | t | t | t | f | t
select b || '{"a": 0}', b || '[9]', jsonb_concat('1', b), jsonb_pretty(b) from j order by b;
--> ?column?:jsonb | ?column?:jsonb | jsonb_concat:jsonb | jsonb_pretty:text
--> [{"a": 0}] | [9] | [1] | `[\n]`
--> ["a", {"a": 0}] | ["a", 9] | [1, "a"] | "a"
--> [5, {"a": 0}] | [5, 9] | [1, 5] | 5
--> [1, "a", [2, 3], {"a": 1}, {"a": 0}] | [1, "a", [2, 3], {"a": 1}, 9] | [1, 1, "a", [2, 3], {"a": 1}] | `[\n    1,\n    \"a\",\n    [\n        2,\n        3\n    ],\n    {\n        \"a\": 1\n    }\n]`
--> {"a": 0} | [{}, 9] | [1, {}] | `{\n}`
--> {"a": 0, "c": null, "d": "s"} | [{"a": {"b": [10, "x\ty", null]}, "c": null, "d": "s"}, 9] | [1, {"a": {"b": [10, "x\ty", null]}, "c": null, "d": "s"}] | `{\n    \"a\": {\n        \"b\": [\n            10,\n            \"x\\ty\",\n            null\n        ]\n    },\n    \"c\": null,\n    \"d\": \"s\"\n}`
--> NULL | NULL | NULL | NULL
select '1.0'::jsonb = '1', '{"a":1,"b":2}'::jsonb = '{"b":2,"a":1}', 'null'::jsonb < '"a"', 'true'::jsonb > '9', '[2]'::jsonb < '[1,1]';
--> ?column?:bool | ?column?:bool | ?column?:bool | ?column?:bool | ?column?:bool
--> t | t | t | t | t
create temp view containers as select * from j where b is null or jsonb_typeof(b) in ('object', 'array');
--> CREATE VIEW
select b - 'a', b - '{c,d}'::text[], b #- '{2,0}', jsonb_set(b, '{0}', '7'), jsonb_set(b, '{-9}', '7'), jsonb_set(b, '{9}', '7', false), jsonb_insert(b, '{1}', '7'), jsonb_insert(b, '{1}', '7', true) from containers;
--> ?column?:jsonb | ?column?:jsonb | ?column?:jsonb | jsonb_set:jsonb | jsonb_set:jsonb | jsonb_set:jsonb | jsonb_insert:jsonb | jsonb_insert:jsonb
--> NULL | NULL | NULL | NULL | NULL | NULL | NULL | NULL
--> [1, [2, 3], {"a": 1}] | [1, "a", [2, 3], {"a": 1}] | [1, "a", [3], {"a": 1}] | [7, "a", [2, 3], {"a": 1}] | [7, 1, "a", [2, 3], {"a": 1}] | [1, "a", [2, 3], {"a": 1}] | [1, 7, "a", [2, 3], {"a": 1}] | [1, "a", 7, [2, 3], {"a": 1}]
--> [] | [] | [] | [7] | [7] | [] | [7] | [7]
--> {"c": null, "d": "s"} | {"a": {"b": [10, "x\ty", null]}} | {"a": {"b": [10, "x\ty", null]}, "c": null, "d": "s"} | {"0": 7, "a": {"b": [10, "x\ty", null]}, "c": null, "d": "s"} | {"a": {"b": [10, "x\ty", null]}, "c": null, "d": "s", "-9": 7} | {"a": {"b": [10, "x\ty", null]}, "c": null, "d": "s"} | {"1": 7, "a": {"b": [10, "x\ty", null]}, "c": null, "d": "s"} | {"1": 7, "a": {"b": [10, "x\ty", null]}, "c": null, "d": "s"}
--> {} | {} | {} | {"0": 7} | {"-9": 7} | {} | {"1": 7} | {"1": 7}
select jsonb_set(b, '{a,b,1}', '{"n": 1}'), b #- '{a,b,-1}', jsonb_set_lax(b, '{d}', null), jsonb_set_lax(b, '{d}', null, true, 'delete_key'), jsonb_set_lax(b, '{d}', null, true, 'return_target') from j where b ? 'd';
--> jsonb_set:jsonb | ?column?:jsonb | jsonb_set_lax:jsonb | jsonb_set_lax:jsonb | jsonb_set_lax:jsonb
--> {"a": {"b": [10, {"n": 1}, null]}, "c": null, "d": "s"} | {"a": {"b": [10, "x\ty"]}, "c": null, "d": "s"} | {"a": {"b": [10, "x\ty", null]}, "c": null, "d": null} | {"a": {"b": [10, "x\ty", null]}, "c": null} | {"a": {"b": [10, "x\ty", null]}, "c": null, "d": "s"}
select '[1,2,3]'::jsonb - -1, '[1]'::jsonb - 5, json_array_length('[1,[2]]'), jsonb_array_length('[]'), json_array_length(null), jsonb_array_length(null);
--> ?column?:jsonb | ?column?:jsonb | json_array_length:int4 | jsonb_array_length:int4 | json_array_length:int4 | jsonb_array_length:int4
--> [1, 2] | [1] | 2 | 0 | NULL | NULL
select '1'::jsonb - 'a';
--> ERROR 22023: cannot delete from scalar
select '{}'::jsonb - 0;
--> ERROR 22023: cannot delete from object using integer index
select jsonb_set('1', '{a}', '1');
--> ERROR 22023: cannot set path in scalar
select jsonb_set('[1]', '{a}', '1');
--> ERROR 22P02: path element at position 1 is not an integer: "a"
select jsonb_insert('{"a":1}', '{a}', '1');
--> ERROR 22023: cannot replace existing key
select jsonb_array_length('{}');
--> ERROR 22023: cannot get array length of a non-array
select '1.5'::jsonb::int4, '1.50'::jsonb::numeric, '1e2'::jsonb::float8, 'true'::jsonb::bool, '{"b":1,"a":2}'::json::jsonb::json;
--> int4:int4 | numeric:numeric | float8:float8 | bool:bool | json:json
--> 2 | 1.50 | 100 | t | {"a": 2, "b": 1}
select '"1"'::jsonb::int4;
--> ERROR 22023: cannot cast jsonb string to type integer

set timezone = 'Europe/London';
--> SET
select to_json(t), to_jsonb(t), row_to_json(t, true) from (select 1 a, 'q"\' || chr(1) "b c", null::int4 n, 1.50 d, 'nan'::float8 f, 1e20::float8 e, true yes, array[[1, 2], [3, null]] m,
  date '2020-01-02' dt, timestamptz '2020-07-02 03:04:05.6' z, timestamp 'infinity' i, interval '1 day' v, '{"b":1, "a":2}'::json j, row(1, 'x'::text) r) t;
--> to_json:json | to_jsonb:jsonb | row_to_json:json
--> {"a":1,"b c":"q\"\\\u0001","n":null,"d":1.50,"f":"NaN","e":1e+20,"yes":true,"m":[[1,2],[3,null]],"dt":"2020-01-02","z":"2020-07-02T03:04:05.6+01:00","i":"infinity","v":"1 day","j":{"b":1, "a":2},"r":{"f1":1,"f2":"x"}} | {"a": 1, "d": 1.50, "e": 100000000000000000000, "f": "NaN", "i": "infinity", "j": {"a": 2, "b": 1}, "m": [[1, 2], [3, null]], "n": null, "r": {"f1": 1, "f2": "x"}, "v": "1 day", "z": "2020-07-02T03:04:05.6+01:00", "dt": "2020-01-02", "b c": "q\"\\\u0001", "yes": true} | `{\"a\":1,\n \"b c\":\"q\\\"\\\\\\u0001\",\n \"n\":null,\n \"d\":1.50,\n \"f\":\"NaN\",\n \"e\":1e+20,\n \"yes\":true,\n \"m\":[[1,2],[3,null]],\n \"dt\":\"2020-01-02\",\n \"z\":\"2020-07-02T03:04:05.6+01:00\",\n \"i\":\"infinity\",\n \"v\":\"1 day\",\n \"j\":{\"b\":1, \"a\":2},\n \"r\":{\"f1\":1,\"f2\":\"x\"}}`
select array_to_json(array[[1], [2]], true), array_to_json('{}'::int4[]), array_to_json(null::int4[]), to_json(null::int4), to_jsonb('a'::text), row_to_json(null);
--> array_to_json:json | array_to_json:json | array_to_json:json | to_json:json | to_jsonb:jsonb | row_to_json:json
--> `[[1],\n [2]]` | [] | NULL | NULL | "a" | NULL
select json_build_array(), json_build_array(1, 'a', null), jsonb_build_array(1, array[2]), json_build_object(), json_build_object('a', 1, 2, null, true, 'x'), jsonb_build_object('b', 1, 'a', 2, 'b', 3);
--> json_build_array:json | json_build_array:json | jsonb_build_array:jsonb | json_build_object:json | json_build_object:json | jsonb_build_object:jsonb
--> [] | [1, "a", null] | [1, [2]] | {} | {"a" : 1, "2" : null, "true" : "x"} | {"a": 2, "b": 3}
select json_build_object('a');
--> ERROR 22023: argument list must have even number of elements
select json_build_object(null, 1);
--> ERROR 22004: null value not allowed for object key
select jsonb_build_object(null, 1);
--> ERROR 22023: argument 1: key must not be null
select json_build_object(array[1], 1);
--> ERROR 22023: key value must be scalar, not array, composite, or json
select json_object('{a,1,b,null}'), jsonb_object('{{a,1},{b,2}}'), json_object('{a}', '{x}'), jsonb_object('{}'), jsonb_object(null);
--> json_object:json | jsonb_object:jsonb | json_object:json | jsonb_object:jsonb | jsonb_object:jsonb
--> {"a" : "1", "b" : null} | {"a": "1", "b": "2"} | {"a" : "x"} | {} | NULL
select jsonb_object('{a}');
--> ERROR 2202E: array must have even number of elements
select json_object('{a}', '{x,y}');
--> ERROR 2202E: mismatched array dimensions
create temp table t (k text, v int4);
--> CREATE TABLE
insert into t values ('b', 1), ('a', null), ('c', 3);
--> INSERT 0 3
select json_agg(v order by k), jsonb_agg(v order by k), json_agg(t order by k), json_agg_strict(v order by k), jsonb_agg_strict(v order by k), json_agg(v) filter (where false) from t;
--> json_agg:json | jsonb_agg:jsonb | json_agg:json | json_agg_strict:json | jsonb_agg_strict:jsonb | json_agg:json
--> [null, 1, 3] | [null, 1, 3] | `[{\"k\":\"a\",\"v\":null}, \n {\"k\":\"b\",\"v\":1}, \n {\"k\":\"c\",\"v\":3}]` | [1, 3] | [1, 3] | NULL
select json_object_agg(k, v order by k), jsonb_object_agg(k, v), json_object_agg_strict(k, v order by k), jsonb_object_agg_strict(k, v), json_object_agg_unique(k, v order by k),
  jsonb_object_agg_unique(k, v), json_object_agg_unique_strict(k, v order by k), jsonb_object_agg_unique_strict(k, v) from t;
--> json_object_agg:json | jsonb_object_agg:jsonb | json_object_agg_strict:json | jsonb_object_agg_strict:jsonb | json_object_agg_unique:json | jsonb_object_agg_unique:jsonb | json_object_agg_unique_strict:json | jsonb_object_agg_unique_strict:jsonb
--> { "a" : null, "b" : 1, "c" : 3 } | {"a": null, "b": 1, "c": 3} | { "b" : 1, "c" : 3 } | {"b": 1, "c": 3} | { "a" : null, "b" : 1, "c" : 3 } | {"a": null, "b": 1, "c": 3} | { "b" : 1, "c" : 3 } | {"b": 1, "c": 3}
select json_object_agg_unique(1, v) from t;
--> ERROR 22030: duplicate JSON object key value: "1"
select jsonb_object_agg(v, k) from t;
--> ERROR 22023: field name must not be null

select json_array_elements(j), json_array_elements_text(j), jsonb_array_elements(b), jsonb_array_elements_text(b) from j where b is null or jsonb_typeof(b) = 'array';
--> json_array_elements:json | json_array_elements_text:text | jsonb_array_elements:jsonb | jsonb_array_elements_text:text
--> "a" | a | "a" | a
--> 1 | 1 | 1 | 1
--> [2, 3] | [2, 3] | [2, 3] | [2, 3]
--> {"a": 1} | {"a": 1} | {"a": 1} | {"a": 1}
select json_each(j), json_each_text(j), jsonb_each(b), jsonb_each_text(b), json_object_keys(j), jsonb_object_keys(b) from j where b is null or jsonb_typeof(b) = 'object';
--> json_each:record | json_each_text:record | jsonb_each:record | jsonb_each_text:record | json_object_keys:text | jsonb_object_keys:text
--> (a,"{""b"": [10, ""x\\ty"", null]}") | (a,"{""b"": [10, ""x\\ty"", null]}") | (a,"{""b"": [10, ""x\\ty"", null]}") | (a,"{""b"": [10, ""x\\ty"", null]}") | a | a
--> (c,null) | (c,) | (c,null) | (c,) | c | c
--> (d,"""s""") | (d,s) | (d,"""s""") | (d,s) | d | d
select * from jsonb_each('[]');
--> ERROR 22023: cannot call jsonb_each on a non-object
select * from json_each('1');
--> ERROR 22023: cannot deconstruct a scalar
select * from jsonb_array_elements('{}');
--> ERROR 22023: cannot extract elements from an object
select * from json_object_keys('[]');
--> ERROR 22023: cannot call json_object_keys on an array
select * from json_to_record('{"a":1,"b":[1,2],"c":{"x":1},"e":"2020-01-01"}') t(a int4, b int4[], c jsonb, d text, e date), jsonb_to_record('{"z":"a"}') u(z varchar(3));
--> a:int4 | b:int4[] | c:jsonb | d:text | e:date | z:varchar(3)
--> 1 | {1,2} | {"x": 1} | NULL | 2020-01-01 | a
select * from json_to_recordset('[{"a":1},{"a":null,"b":"x"}]') t(a numeric(3,1), b text) union all select * from jsonb_to_recordset(null) t(a numeric(3,1), b text);
--> a:numeric(3,1) | b:text
--> 1.0 | NULL
--> NULL | x
