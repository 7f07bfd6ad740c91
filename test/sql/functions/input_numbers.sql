-- Booleans, integers, floats, numerics and identifiers: input, output and casts.
select s, s::bool from unnest(array['t', ' TRUE ', 'y', 'on', '1', 'f', 'of', 'No', '0', null]) s;
--> s:text | s:bool
--> 0 | f
--> 1 | t
--> NULL | NULL
--> No | f
--> ` TRUE ` | t
--> f | f
--> of | f
--> on | t
--> t | t
--> y | t
select 'o'::bool;
--> ERROR 22P02: invalid input syntax for type boolean: "o"
select s, s::int8 from unnest(array[' 12 ', '+7', '-0', '0x7f', '0o17', '0b101', '1_000', '0x_ff', '-9223372036854775808', null]) s;
--> s:text | s:int8
--> +7 | 7
--> -0 | 0
--> -9223372036854775808 | -9223372036854775808
--> 0b101 | 5
--> 0o17 | 15
--> 0x7f | 127
--> 0x_ff | 255
--> 1_000 | 1000
--> NULL | NULL
--> ` 12 ` | 12
select s, pg_input_is_valid(s, 'int2') from unnest(array['', '-', '1_', '_1', '1__0', '0x', '32767', '32768', '-32768', '-32769', '1 2', '1.0', '0b2']) s;
--> s:text | pg_input_is_valid:bool
--> - | f
--> -32768 | t
--> -32769 | f
--> 0b2 | f
--> 0x | f
--> 1 2 | f
--> 1.0 | f
--> 1_ | f
--> 1__0 | f
--> 32767 | t
--> 32768 | f
--> _1 | f
--> `` | f
select '2147483648'::int4;
--> ERROR 22003: value "2147483648" is out of range for type integer
select '99999999999999999999999'::int8;
--> ERROR 22003: value "99999999999999999999999" is out of range for type bigint
select '12a'::int4;
--> ERROR 22P02: invalid input syntax for type integer: "12a"
select s, s::float8, s::float4 from unnest(array['1', ' 1.5e3 ', '-0', 'NaN', '-inf', 'Infinity', '.5', '5.', '1e15', '123456789012345', '0.0001', '0.00001',
  '1e6', '100000', '1e23', '9e15', '33554450', '3.4e38', '1e-40', '0x10', null]) s;
--> s:text | s:float8 | s:float4
--> -0 | -0 | -0
--> -inf | -Infinity | -Infinity
--> .5 | 0.5 | 0.5
--> 0.00001 | 1e-05 | 1e-05
--> 0.0001 | 0.0001 | 0.0001
--> 0x10 | 16 | 16
--> 1 | 1 | 1
--> 100000 | 100000 | 100000
--> 123456789012345 | 123456789012345 | 1.2345679e+14
--> 1e-40 | 1e-40 | 1e-40
--> 1e15 | 1e+15 | 1e+15
--> 1e23 | 9.999999999999999e+22 | 1e+23
--> 1e6 | 1000000 | 1e+06
--> 3.4e38 | 3.4e+38 | 3.4e+38
--> 33554450 | 33554450 | 3.3554448e+07
--> 5. | 5 | 5
--> 9e15 | 9e+15 | 9e+15
--> Infinity | Infinity | Infinity
--> NULL | NULL | NULL
--> NaN | NaN | NaN
--> ` 1.5e3 ` | 1500 | 1500
select '1e400'::float8;
--> ERROR 22003: "1e400" is out of range for type double precision
select '1e-400'::float8;
--> ERROR 22003: "1e-400" is out of range for type double precision
select '1e39'::float4;
--> ERROR 22003: "1e39" is out of range for type real
select '1_0'::float8;
--> ERROR 22P02: invalid input syntax for type double precision: "1_0"
set extra_float_digits = 0;
--> SET
select 0.1::float8 + 0.2::float8, 1e15::float8, 1.2345678::float4, 1e-5::float8;
--> ?column?:float8 | float8:float8 | float4:float4 | float8:float8
--> 0.3 | 1e+15 | 1.23457 | 1e-05
reset extra_float_digits;
--> RESET
select s, s::numeric from unnest(array['0', '-0.00', '1.50', '.5', '5.', '1e3', '1.5e-3', '1_000.000_1', '0x1F', '-0b11', 'nan', '-inf', ' 12 ',
  '123456789012345678901234567890123456789012345.678', '170141183460469231731687303715884105727', '0e10', null]) s;
--> s:text | s:numeric
--> -0.00 | 0.00
--> -0b11 | -3
--> -inf | -Infinity
--> .5 | 0.5
--> 0 | 0
--> 0e10 | 0
--> 0x1F | 31
--> 1.50 | 1.50
--> 1.5e-3 | 0.0015
--> 123456789012345678901234567890123456789012345.678 | 123456789012345678901234567890123456789012345.678
--> 170141183460469231731687303715884105727 | 170141183460469231731687303715884105727
--> 1_000.000_1 | 1000.0001
--> 1e3 | 1000
--> 5. | 5
--> NULL | NULL
--> ` 12 ` | 12
--> nan | NaN
select s, pg_input_is_valid(s, 'numeric(5,2)') from unnest(array['', '.', 'e1', '1e', '1._0', '-nan', '999.994', '999.995', 'inf', '1e131072']) s;
--> s:text | pg_input_is_valid:bool
--> -nan | f
--> . | f
--> 1._0 | f
--> 1e | f
--> 1e131072 | f
--> 999.994 | t
--> 999.995 | f
--> `` | f
--> e1 | f
--> inf | f
select '1e131072'::numeric;
--> ERROR 22003: value overflows numeric format
select x::numeric(5,2), x::numeric(3,-1), x::numeric(30,20), x::int2, x::float4, x::float8 from (values (1.005), (-2.5), (0.5), (0), (994.9), (null)) t(x);
--> x:numeric(5,2) | x:numeric(3,-1) | x:numeric(30,20) | x:int2 | x:float4 | x:float8
--> -2.50 | 0 | -2.50000000000000000000 | -3 | -2.5 | -2.5
--> 0.00 | 0 | 0.00000000000000000000 | 0 | 0 | 0
--> 0.50 | 0 | 0.50000000000000000000 | 1 | 0.5 | 0.5
--> 1.01 | 0 | 1.00500000000000000000 | 1 | 1.005 | 1.005
--> 994.90 | 990 | 994.90000000000000000000 | 995 | 994.9 | 994.9
--> NULL | NULL | NULL | NULL | NULL | NULL
select 1000::numeric(5,2);
--> ERROR 22003: numeric field overflow
select 1::numeric(2,2);
--> ERROR 22003: numeric field overflow
select 'infinity'::numeric::numeric(5,2);
--> ERROR 22003: numeric field overflow
select 'nan'::numeric::int4;
--> ERROR 0A000: cannot convert NaN to integer
select 'inf'::numeric::int8;
--> ERROR 0A000: cannot convert infinity to bigint
select 32767.5::int2;
--> ERROR 22003: smallint out of range
select 9223372036854775807.5::int8;
--> ERROR 22003: bigint out of range
select x::int2, x::int8, x::numeric, x::float4, x::float4::numeric from unnest('{0.5,1.5,-2.5,1234.56789,1e-20,null}'::float8[]) x;
--> x:int2 | x:int8 | x:numeric | x:float4 | x:numeric
--> -2 | -2 | -2.5 | -2.5 | -2.5
--> 0 | 0 | 0.00000000000000000001 | 1e-20 | 0.00000000000000000001
--> 0 | 0 | 0.5 | 0.5 | 0.5
--> 1235 | 1235 | 1234.56789 | 1234.5679 | 1234.57
--> 2 | 2 | 1.5 | 1.5 | 1.5
--> NULL | NULL | NULL | NULL | NULL
select 'nan'::float8::numeric, '-inf'::float8::numeric, 1e100::float8::numeric, 16777217::float4;
--> numeric:numeric | numeric:numeric | numeric:numeric | float4:float4
--> NaN | -Infinity | 10000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000 | 1.6777216e+07
select 'nan'::float8::int4;
--> ERROR 22003: integer out of range
select 2147483647.5::float8::int4;
--> ERROR 22003: integer out of range
select 9223372036854775807::float8::int8;
--> ERROR 22003: bigint out of range
select 1e300::float8::float4;
--> ERROR 22003: value out of range: overflow
select 1e-300::float8::float4;
--> ERROR 22003: value out of range: underflow
select 1e50::float4;
--> ERROR 22003: "100000000000000000000000000000000000000000000000000" is out of range for type real
select true::int4, 0::bool, (-3)::bool, true::text, false::varchar(3), null::bool::int4;
--> int4:int4 | bool:bool | bool:bool | text:text | varchar:varchar(3) | int4:int4
--> 1 | f | t | true | fal | NULL
select '-1'::oid, (-1)::oid, 4294967295::oid::int4, 23::oid::regtype, 'int4'::regtype::oid, 0::regtype, 1::regtype;
--> oid:oid | oid:oid | int4:int4 | regtype:regtype | oid:oid | regtype:regtype | regtype:regtype
--> 4294967295 | 4294967295 | -1 | integer | 23 | - | 1
select 4294967296::oid;
--> ERROR 22003: OID out of range
select s::regtype from unnest(array['int', 'character varying(3)', 'double precision[]', 'timestamp(3) with time zone', 'pg_catalog.text', '"char"', 'char']) s;
--> s:regtype
--> "char"
--> character
--> character varying
--> double precision[]
--> integer
--> text
--> timestamp with time zone
select 'nothing'::regtype;
--> ERROR 42704: type "nothing" does not exist
select s::uuid from unnest(array['A0EEBC99-9C0B-4EF8-BB6D-6BB9BD380A11', '{a0eebc999c0b4ef8bb6d6bb9bd380a11}', '00ee-bc99-9c0b-4ef8-bb6d-6bb9-bd38-0a11', null]) s order by 1;
--> s:uuid
--> 00eebc99-9c0b-4ef8-bb6d-6bb9bd380a11
--> a0eebc99-9c0b-4ef8-bb6d-6bb9bd380a11
--> a0eebc99-9c0b-4ef8-bb6d-6bb9bd380a11
--> NULL
select 'a0eebc99-9c0b-4ef8-bb6d-6bb9bd380a1'::uuid;
--> ERROR 22P02: invalid input syntax for type uuid: "a0eebc99-9c0b-4ef8-bb6d-6bb9bd380a1"
select x::numeric from unnest('{0,-0,100,-0.000123,1.23456789012345678,5e-324}'::float8[]) x;
--> x:numeric
--> -0.000123
--> 0
--> 0
--> 0.00000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000494065645841247
--> 1.23456789012346
--> 100
