create temp table i (a int4, b int4);
--> CREATE TABLE
insert into i values (7, 2), (-7, 2), (7, -2), (0, 5), (2147483647, -1), (null, 1), (1, null);
--> INSERT 0 7
select a / b, a % b, mod(a, b), a::int8 / b::int2, abs(a), @ a, gcd(a, b), lcm(a::int8, b), a & b, a | b, a # b, ~a, a << b, a >> b, a::int8 << b from i;
--> ?column?:int4 | ?column?:int4 | mod:int4 | ?column?:int8 | abs:int4 | ?column?:int4 | gcd:int4 | lcm:int8 | ?column?:int4 | ?column?:int4 | ?column?:int4 | ?column?:int4 | ?column?:int4 | ?column?:int4 | ?column?:int8
--> -2147483647 | 0 | 0 | -2147483647 | 2147483647 | 2147483647 | 1 | 2147483647 | 2147483647 | -1 | -2147483648 | -2147483648 | -2147483648 | 0 | -9223372036854775808
--> -3 | -1 | -1 | -3 | 7 | 7 | 1 | 14 | 0 | -5 | -5 | 6 | -28 | -2 | -28
--> -3 | 1 | 1 | -3 | 7 | 7 | 1 | 14 | 6 | -1 | -7 | -8 | -1073741824 | 0 | -4611686018427387904
--> 0 | 0 | 0 | 0 | 0 | 0 | 5 | 0 | 0 | 5 | 5 | -1 | 0 | 0 | 0
--> 3 | 1 | 1 | 3 | 7 | 7 | 1 | 14 | 2 | 7 | 5 | -8 | 28 | 1 | 28
--> NULL | NULL | NULL | NULL | 1 | 1 | NULL | NULL | NULL | NULL | NULL | -2 | NULL | NULL | NULL
--> NULL | NULL | NULL | NULL | NULL | NULL | NULL | NULL | NULL | NULL | NULL | NULL | NULL | NULL | NULL
select 1::int2 << 15, (-8)::int2 >> 1, to_hex(-1), to_hex(-1::int8), to_oct(8), to_bin(5), to_hex(null::int4), (-2147483648)::int4 % -1;
--> ?column?:int2 | ?column?:int2 | to_hex:text | to_hex:text | to_oct:text | to_bin:text | to_hex:text | ?column?:int4
--> -32768 | -4 | ffffffff | ffffffffffffffff | 10 | 101 | NULL | 0
select a / 0 from i;
--> ERROR 22012: division by zero
select a % 0 from i;
--> ERROR 22012: division by zero
select (-32768)::int2 / (-1)::int2;
--> ERROR 22003: smallint out of range
select (-2147483648)::int4 / -1;
--> ERROR 22003: integer out of range
select (-9223372036854775808)::int8 / -1;
--> ERROR 22003: bigint out of range
select abs((-2147483648)::int4);
--> ERROR 22003: integer out of range
select gcd((-9223372036854775808)::int8, 0);
--> ERROR 22003: bigint out of range
select lcm(2147483647, 2147483646);
--> ERROR 22003: integer out of range

create temp table n (a numeric, b numeric);
--> CREATE TABLE
insert into n values (1, 3), (10.50, 4), (-7.5, 2), (0, 0.001), (2, 3.000), (1e-20, 7), (99999, 10000), (12345678901234567890.123, 0.0007),
  (1e40, 3), (5, 1e30), ('nan', 1), ('inf', -2), (1, 'inf'), ('-inf', 'inf'), (null, 1);
--> INSERT 0 15
select a, b, a / b, a % b, div(a, b), gcd(a, b), lcm(a, b) from n;
--> a:numeric | b:numeric | ?column?:numeric | ?column?:numeric | div:numeric | gcd:numeric | lcm:numeric
--> -7.5 | 2 | -3.7500000000000000 | -1.5 | -3 | 0.5 | 30.0
--> -Infinity | Infinity | NaN | NaN | NaN | NaN | NaN
--> 0 | 0.001 | 0.0000000000000000 | 0.000 | 0 | 0.001 | 0.000
--> 0.00000000000000000001 | 7 | 0.0000000000000000000014285714285714285714 | 0.00000000000000000001 | 0 | 0.00000000000000000001 | 7.00000000000000000000
--> 1 | 3 | 0.33333333333333333333 | 1 | 0 | 1 | 3
--> 1 | Infinity | 0 | 1 | 0 | NaN | NaN
--> 10.50 | 4 | 2.6250000000000000 | 2.50 | 2 | 0.50 | 84.00
--> 10000000000000000000000000000000000000000 | 3 | 3333333333333333333333333333333333333333 | 1 | 3333333333333333333333333333333333333333 | 1 | 30000000000000000000000000000000000000000
--> 12345678901234567890.123 | 0.0007 | 17636684144620811271604.2857 | 0.0002 | 17636684144620811271604 | 0.0001 | 86419752308641975230.8610
--> 2 | 3.000 | 0.66666666666666666667 | 2.000 | 0 | 1.000 | 6.000
--> 5 | 1000000000000000000000000000000 | 0.000000000000000000000000000005000000000000000000 | 5 | 0 | 5 | 1000000000000000000000000000000
--> 99999 | 10000 | 9.9999000000000000 | 9999 | 9 | 1 | 999990000
--> Infinity | -2 | -Infinity | NaN | -Infinity | NaN | NaN
--> NULL | 1 | NULL | NULL | NULL | NULL | NULL
--> NaN | 1 | NaN | NaN | NaN | NaN | NaN
select a, abs(a), sign(a), ceil(a), ceiling(-a), floor(a), round(a), trunc(a), round(a, 2), trunc(a, 1), round(a, -1), scale(a), min_scale(a), trim_scale(a) from n;
--> a:numeric | abs:numeric | sign:numeric | ceil:numeric | ceiling:numeric | floor:numeric | round:numeric | trunc:numeric | round:numeric | trunc:numeric | round:numeric | scale:int4 | min_scale:int4 | trim_scale:numeric
--> -7.5 | 7.5 | -1 | -7 | 8 | -8 | -8 | -7 | -7.50 | -7.5 | -10 | 1 | 1 | -7.5
--> -Infinity | Infinity | -1 | -Infinity | Infinity | -Infinity | -Infinity | -Infinity | -Infinity | -Infinity | -Infinity | NULL | NULL | -Infinity
--> 0 | 0 | 0 | 0 | 0 | 0 | 0 | 0 | 0.00 | 0.0 | 0 | 0 | 0 | 0
--> 0.00000000000000000001 | 0.00000000000000000001 | 1 | 1 | 0 | 0 | 0 | 0 | 0.00 | 0.0 | 0 | 20 | 20 | 0.00000000000000000001
--> 1 | 1 | 1 | 1 | -1 | 1 | 1 | 1 | 1.00 | 1.0 | 0 | 0 | 0 | 1
--> 1 | 1 | 1 | 1 | -1 | 1 | 1 | 1 | 1.00 | 1.0 | 0 | 0 | 0 | 1
--> 10.50 | 10.50 | 1 | 11 | -10 | 10 | 11 | 10 | 10.50 | 10.5 | 10 | 2 | 1 | 10.5
--> 10000000000000000000000000000000000000000 | 10000000000000000000000000000000000000000 | 1 | 10000000000000000000000000000000000000000 | -10000000000000000000000000000000000000000 | 10000000000000000000000000000000000000000 | 10000000000000000000000000000000000000000 | 10000000000000000000000000000000000000000 | 10000000000000000000000000000000000000000.00 | 10000000000000000000000000000000000000000.0 | 10000000000000000000000000000000000000000 | 0 | 0 | 10000000000000000000000000000000000000000
--> 12345678901234567890.123 | 12345678901234567890.123 | 1 | 12345678901234567891 | -12345678901234567890 | 12345678901234567890 | 12345678901234567890 | 12345678901234567890 | 12345678901234567890.12 | 12345678901234567890.1 | 12345678901234567890 | 3 | 3 | 12345678901234567890.123
--> 2 | 2 | 1 | 2 | -2 | 2 | 2 | 2 | 2.00 | 2.0 | 0 | 0 | 0 | 2
--> 5 | 5 | 1 | 5 | -5 | 5 | 5 | 5 | 5.00 | 5.0 | 10 | 0 | 0 | 5
--> 99999 | 99999 | 1 | 99999 | -99999 | 99999 | 99999 | 99999 | 99999.00 | 99999.0 | 100000 | 0 | 0 | 99999
--> Infinity | Infinity | 1 | Infinity | -Infinity | Infinity | Infinity | Infinity | Infinity | Infinity | Infinity | NULL | NULL | Infinity
--> NULL | NULL | NULL | NULL | NULL | NULL | NULL | NULL | NULL | NULL | NULL | NULL | NULL | NULL
--> NaN | NaN | NaN | NaN | NaN | NaN | NaN | NaN | NaN | NaN | NaN | NULL | NULL | NaN
create temp table money (a numeric(12,2), b numeric(6,3));
--> CREATE TABLE
insert into money values (10.00, 3), (-2.50, 0.007), (0.05, -999.999), (9999999999.99, 0.001), (0, 1), (1234.56, 12.345), (10000, 1), (null, 1), (1, null);
--> INSERT 0 9
--! parquet money
select a / b, b / 7, round(a / b, 2), round(a), round(a, 1), round(a, 4), trunc(a), ceil(a), floor(a), abs(a), b::int4, (a / b)::numeric(20,3) from money;
--> ?column?:numeric | ?column?:numeric | round:numeric | round:numeric | round:numeric | round:numeric | trunc:numeric | ceil:numeric | floor:numeric | abs:numeric | b:int4 | numeric:numeric(20,3)
--> -0.000050000050000050000050 | -142.8570000000000000 | 0.00 | 0 | 0.1 | 0.0500 | 0 | 1 | 0 | 0.05 | -1000 | 0.000
--> -357.1428571428571429 | 0.00100000000000000000 | -357.14 | -3 | -2.5 | -2.5000 | -2 | -2 | -3 | 2.50 | 0 | -357.143
--> 0.00000000000000000000 | 0.14285714285714285714 | 0.00 | 0 | 0.0 | 0.0000 | 0 | 0 | 0 | 0.00 | 1 | 0.000
--> 100.0048602673147023 | 1.7635714285714286 | 100.00 | 1235 | 1234.6 | 1234.5600 | 1234 | 1235 | 1234 | 1234.56 | 12 | 100.005
--> 10000.0000000000000000 | 0.14285714285714285714 | 10000.00 | 10000 | 10000.0 | 10000.0000 | 10000 | 10000 | 10000 | 10000.00 | 1 | 10000.000
--> 3.3333333333333333 | 0.42857142857142857143 | 3.33 | 10 | 10.0 | 10.0000 | 10 | 10 | 10 | 10.00 | 3 | 3.333
--> 9999999999990.0000 | 0.00014285714285714286 | 9999999999990.00 | 10000000000 | 10000000000.0 | 9999999999.9900 | 9999999999 | 10000000000 | 9999999999 | 9999999999.99 | 0 | 9999999999990.000
--> NULL | 0.14285714285714285714 | NULL | NULL | NULL | NULL | NULL | NULL | NULL | NULL | 1 | NULL
--> NULL | NULL | NULL | 1 | 1.0 | 1.0000 | 1 | 1 | 1 | 1.00 | NULL | NULL
select a / 0 from money;
--> ERROR 22012: division by zero
select a % 0.0 from money;
--> ERROR 22012: division by zero
select x, sqrt(x), ln(x), log(x), log10(x), log(2, x), exp(least(x, 100)), x ^ 2, power(x, 0.5), pow(x, -3), 2 ^ least(x, 70)
  from unnest('{1,2,0.5,10,100,1.000001,0.999,12345.6789,1e-10,1e25,nan,null}'::numeric[]) x;
--> x:numeric | sqrt:numeric | ln:numeric | log:numeric | log10:numeric | log:numeric | exp:numeric | ?column?:numeric | power:numeric | pow:numeric | ?column?:numeric
--> 0.0000000001 | 0.000010000000000000000 | -23.025850929940457 | -10.000000000000000 | -10.000000000000000 | -33.219280948873623 | 1.0000000001000000 | 0.000000000000000000010000000000000000 | 0.000010000000000000000 | 1000000000000000000000000000000.0000000000 | 1.0000000000693147
--> 0.5 | 0.70710678118654752 | -0.6931471805599453 | -0.3010299956639812 | -0.3010299956639812 | -1.0000000000000000 | 1.6487212707001281 | 0.2500000000000000 | 0.7071067811865475 | 8.0000000000000000 | 1.4142135623730950
--> 0.999 | 0.99949987493746091 | -0.0010005003335835335 | -0.0004345117740176913 | -0.0004345117740176913 | -0.0014434168696687174 | 2.7155649053185667 | 0.9980010000000000 | 0.9994998749374609 | 1.0030060100150210 | 1.9986141859809050
--> 1 | 1.000000000000000 | 0.0000000000000000 | 0.0000000000000000 | 0.0000000000000000 | 0.0000000000000000 | 2.7182818284590452 | 1.0000000000000000 | 1.0000000000000000 | 1.0000000000000000 | 2.0000000000000000
--> 1.000001 | 1.000000499999875 | 0.0000009999995000003333 | 0.0000004342942647561556 | 0.0000004342942647561556 | 0.0000014426943195419239 | 2.7182845467422328 | 1.0000020000010000 | 1.0000004999998750 | 0.9999970000060000 | 2.0000013862948416
--> 10 | 3.162277660168379 | 2.3025850929940457 | 1.0000000000000000 | 1.0000000000000000 | 3.3219280948873623 | 22026.465794806717 | 100.00000000000000 | 3.1622776601683793 | 0.0010000000000000000 | 1024.0000000000000
--> 100 | 10.000000000000000 | 4.6051701859880914 | 2.0000000000000000 | 2.0000000000000000 | 6.6438561897747247 | 26881171418161354484126255515800135873611119 | 10000.000000000000 | 10.000000000000000 | 0.0000010000000000000000 | 1180591620717411303424
--> 10000000000000000000000000 | 3162277660168.379 | 57.564627324851142 | 25.000000000000000 | 25.000000000000000 | 83.048202372184059 | 26881171418161354484126255515800135873611119 | 100000000000000000000000000000000000000000000000000 | 3162277660168.3793 | 0.0000000000000000000000000000000000000000000000000000000000000000000000000010000000000000000 | 1180591620717411303424
--> 12345.6789 | 111.1111106055556 | 9.4210613941918353 | 4.0915149771692704 | 4.0915149771692704 | 13.5917185533110244 | 26881171418161354484126255515800135873611119 | 152415787.50190521 | 111.11111060555555 | 0.0000000000005314410145083396 | 1180591620717411303424
--> 2 | 1.414213562373095 | 0.6931471805599453 | 0.3010299956639812 | 0.3010299956639812 | 1.0000000000000000 | 7.3890560989306502 | 4.0000000000000000 | 1.4142135623730950 | 0.1250000000000000 | 4.0000000000000000
--> NULL | NULL | NULL | NULL | NULL | NULL | 26881171418161354484126255515800135873611119 | NULL | NULL | NULL | 1180591620717411303424
--> NaN | NaN | NaN | NaN | NaN | NaN | 26881171418161354484126255515800135873611119 | NaN | NaN | NaN | 1180591620717411303424
select sqrt(0.0), 0.0 ^ 0, 0.0 ^ 2.5, (-2.0) ^ 3, (-8.0) ^ -2, exp(-7000.0) = 0, 1.0001 ^ 1000000, exp('-inf'::numeric), ln('inf'::numeric);
--> sqrt:numeric | ?column?:numeric | ?column?:numeric | ?column?:numeric | ?column?:numeric | ?column?:bool | ?column?:numeric | exp:numeric | ln:numeric
--> 0.000000000000000 | 1.0000000000000000 | 0.0000000000000000 | -8.0000000000000000 | 0.01562500000000000 | t | 26747109931421401729483544817907127664007597.5250 | 0 | Infinity
select a, b, a ^ b from unnest('{-inf,-1,0.5,1,2,inf,nan}'::numeric[]) a, unnest('{-inf,-3,0,2,inf,nan}'::numeric[]) b;
--> a:numeric | b:numeric | ?column?:numeric
--> -1 | -3 | -1.0000000000000000
--> -1 | -Infinity | 1
--> -1 | 0 | 1.0000000000000000
--> -1 | 2 | 1.0000000000000000
--> -1 | Infinity | 1
--> -1 | NaN | NaN
--> -Infinity | -3 | 0
--> -Infinity | -Infinity | 0
--> -Infinity | 0 | 1
--> -Infinity | 2 | Infinity
--> -Infinity | Infinity | Infinity
--> -Infinity | NaN | NaN
--> 0.5 | -3 | 8.0000000000000000
--> 0.5 | -Infinity | Infinity
--> 0.5 | 0 | 1.0000000000000000
--> 0.5 | 2 | 0.2500000000000000
--> 0.5 | Infinity | 0
--> 0.5 | NaN | NaN
--> 1 | -3 | 1.0000000000000000
--> 1 | -Infinity | 1
--> 1 | 0 | 1.0000000000000000
--> 1 | 2 | 1.0000000000000000
--> 1 | Infinity | 1
--> 1 | NaN | 1
--> 2 | -3 | 0.1250000000000000
--> 2 | -Infinity | 0
--> 2 | 0 | 1.0000000000000000
--> 2 | 2 | 4.0000000000000000
--> 2 | Infinity | Infinity
--> 2 | NaN | NaN
--> Infinity | -3 | 0
--> Infinity | -Infinity | 0
--> Infinity | 0 | 1
--> Infinity | 2 | Infinity
--> Infinity | Infinity | Infinity
--> Infinity | NaN | NaN
--> NaN | -3 | NaN
--> NaN | -Infinity | NaN
--> NaN | 0 | 1
--> NaN | 2 | NaN
--> NaN | Infinity | NaN
--> NaN | NaN | NaN
select sqrt(-1.0);
--> ERROR 2201F: cannot take square root of a negative number
select ln(0.0);
--> ERROR 2201E: cannot take logarithm of zero
select log(-1.0);
--> ERROR 2201E: cannot take logarithm of a negative number
select log(1.0, 5.0);
--> ERROR 22012: division by zero
select 0.0 ^ -1;
--> ERROR 2201F: zero raised to a negative power is undefined
select (-1.0) ^ 0.5;
--> ERROR 2201F: a negative number raised to a non-integer power yields a complex result
select exp(7000.0);
--> ERROR 22003: value overflows numeric format
select 10.0 ^ 200000;
--> ERROR 22003: value overflows numeric format
select factorial(0), factorial(25), factorial(null);
--> factorial:numeric | factorial:numeric | factorial:numeric
--> 1 | 15511210043330985984000000 | NULL
select factorial(-1);
--> ERROR 22003: factorial of a negative number is undefined
select factorial(100000);
--> ERROR 22003: value overflows numeric format

create temp table f (x float8);
--> CREATE TABLE
insert into f values (0), ('-0'), (0.5), (-1.5), (2.5), (1000), ('nan'), ('inf'), (null);
--> INSERT 0 9
select x, x / 3, x::float4 / 3::float4, abs(x), ceil(x), floor(x), round(x), trunc(x), sign(x), degrees(x), radians(x), pi() from f;
--> x:float8 | ?column?:float8 | ?column?:float4 | abs:float8 | ceil:float8 | floor:float8 | round:float8 | trunc:float8 | sign:float8 | degrees:float8 | radians:float8 | pi:float8
--> -0 | -0 | -0 | 0 | -0 | -0 | -0 | -0 | 0 | -0 | -0 | 3.141592653589793
--> -1.5 | -0.5 | -0.5 | 1.5 | -1 | -2 | -2 | -1 | -1 | -85.94366926962348 | -0.026179938779914945 | 3.141592653589793
--> 0 | 0 | 0 | 0 | 0 | 0 | 0 | 0 | 0 | 0 | 0 | 3.141592653589793
--> 0.5 | 0.16666666666666666 | 0.16666667 | 0.5 | 1 | 0 | 0 | 0 | 1 | 28.64788975654116 | 0.008726646259971648 | 3.141592653589793
--> 1000 | 333.3333333333333 | 333.33334 | 1000 | 1000 | 1000 | 1000 | 1000 | 1 | 57295.77951308232 | 17.453292519943297 | 3.141592653589793
--> 2.5 | 0.8333333333333334 | 0.8333333 | 2.5 | 3 | 2 | 2 | 2 | 1 | 143.2394487827058 | 0.04363323129985824 | 3.141592653589793
--> Infinity | Infinity | Infinity | Infinity | Infinity | Infinity | Infinity | Infinity | 1 | Infinity | Infinity | 3.141592653589793
--> NULL | NULL | NULL | NULL | NULL | NULL | NULL | NULL | NULL | NULL | NULL | 3.141592653589793
--> NaN | NaN | NaN | NaN | NaN | NaN | NaN | NaN | 0 | NaN | NaN | 3.141592653589793
--! approx
select x, sqrt(abs(x)), |/ abs(x), cbrt(x), ||/ x, exp(x / 10), x ^ 2, power(2, x), erf(x), erfc(x), sinh(x), cosh(x), tanh(x), asinh(x), atan(x), atan2(x, 2) from f;
--> x:float8 | sqrt:float8 | ?column?:float8 | cbrt:float8 | ?column?:float8 | exp:float8 | ?column?:float8 | power:float8 | erf:float8 | erfc:float8 | sinh:float8 | cosh:float8 | tanh:float8 | asinh:float8 | atan:float8 | atan2:float8
--> +Inf | +Inf | +Inf | +Inf | +Inf | +Inf | +Inf | +Inf | 1 | 0 | +Inf | +Inf | 1 | +Inf | 1.570796327 | 1.570796327
--> -0 | 0 | 0 | -0 | -0 | 1 | 0 | 1 | -0 | 1 | -0 | 1 | -0 | -0 | -0 | -0
--> -1.5 | 1.224744871 | 1.224744871 | -1.144714243 | -1.144714243 | 0.8607079764 | 2.25 | 0.3535533906 | -0.9661051465 | 1.966105146 | -2.129279455 | 2.352409615 | -0.9051482536 | -1.194763217 | -0.9827937232 | -0.6435011088
--> 0 | 0 | 0 | 0 | 0 | 1 | 0 | 1 | 0 | 1 | 0 | 1 | 0 | 0 | 0 | 0
--> 0.5 | 0.7071067812 | 0.7071067812 | 0.793700526 | 0.793700526 | 1.051271096 | 0.25 | 1.414213562 | 0.5204998778 | 0.4795001222 | 0.5210953055 | 1.127625965 | 0.4621171573 | 0.4812118251 | 0.463647609 | 0.2449786631
--> 1000 | 31.6227766 | 31.6227766 | 10 | 10 | 2.688117142e+43 | 1000000 | 1.071508607e+301 | 1 | 0 | +Inf | +Inf | 1 | 7.60090271 | 1.569796327 | 1.568796329
--> 2.5 | 1.58113883 | 1.58113883 | 1.357208808 | 1.357208808 | 1.284025417 | 6.25 | 5.656854249 | 0.999593048 | 0.0004069520174 | 6.050204481 | 6.13228948 | 0.9866142982 | 1.647231146 | 1.19028995 | 0.8960553846
--> NULL | NULL | NULL | NULL | NULL | NULL | NULL | NULL | NULL | NULL | NULL | NULL | NULL | NULL | NULL | NULL
--> NaN | NaN | NaN | NaN | NaN | NaN | NaN | NaN | NaN | NaN | NaN | NaN | NaN | NaN | NaN | NaN
--! approx
select x, sin(x), cos(x), tan(x), cot(x), asin(x), acos(x), atanh(x), acosh(x + 2), ln(x + 2) from unnest('{0,0.5,-1,nan,null}'::float8[]) x;
--> x:float8 | sin:float8 | cos:float8 | tan:float8 | cot:float8 | asin:float8 | acos:float8 | atanh:float8 | acosh:float8 | ln:float8
--> -1 | -0.8414709848 | 0.5403023059 | -1.557407725 | -0.6420926159 | -1.570796327 | 3.141592654 | -Inf | 0 | 0
--> 0 | 0 | 1 | 0 | +Inf | 0 | 1.570796327 | 0 | 1.316957897 | 0.6931471806
--> 0.5 | 0.4794255386 | 0.8775825619 | 0.5463024898 | 1.830487722 | 0.5235987756 | 1.047197551 | 0.5493061443 | 1.566799237 | 0.9162907319
--> NULL | NULL | NULL | NULL | NULL | NULL | NULL | NULL | NULL | NULL
--> NaN | NaN | NaN | NaN | NaN | NaN | NaN | NaN | NaN | NaN
select log(1000::float8), log10(1e-5::float8), 10::float8 ^ 15, 1::float8 / 'inf', 'nan'::float8 / 0;
--> log:float8 | log10:float8 | ?column?:float8 | ?column?:float8 | ?column?:float8
--> 3 | -5 | 1e+15 | 0 | NaN
select x, sind(x), cosd(x + 30), tand(x * 1.5), cotd(x * 1.5) from unnest('{-30,30,90,150,210,nan,null}'::float8[]) x;
--> x:float8 | sind:float8 | cosd:float8 | tand:float8 | cotd:float8
--> -30 | -0.5 | 1 | -1 | -1
--> 150 | 0.5 | -1 | 1 | 1
--> 210 | -0.5 | -0.5 | -1 | -1
--> 30 | 0.5 | 0.5 | 1 | 1
--> 90 | 1 | -0.5 | -1 | -1
--> NULL | NULL | NULL | NULL | NULL
--> NaN | NaN | NaN | NaN | NaN
select x, asind(x), acosd(x), atand(round(x)), atan2d(x, x) from unnest('{-1,-0.5,0,0.5,1,null}'::float8[]) x;
--> x:float8 | asind:float8 | acosd:float8 | atand:float8 | atan2d:float8
--> -0.5 | -30 | 120 | -0 | -135
--> -1 | -90 | 180 | -45 | -135
--> 0 | 0 | 90 | 0 | 0
--> 0.5 | 30 | 60 | 0 | 45
--> 1 | 90 | 0 | 45 | 45
--> NULL | NULL | NULL | NULL | NULL
select 1 / x from f;
--> ERROR 22012: division by zero
select 1e308::float8 / 1e-10::float8;
--> ERROR 22003: value out of range: overflow
select 1e-308::float8 / 1e100::float8;
--> ERROR 22003: value out of range: underflow
select sqrt(-1::float8);
--> ERROR 2201F: cannot take square root of a negative number
select ln(0::float8);
--> ERROR 2201E: cannot take logarithm of zero
select exp(1000::float8);
--> ERROR 22003: value out of range: overflow
select exp(-1000::float8);
--> ERROR 22003: value out of range: underflow
select 0::float8 ^ -1;
--> ERROR 2201F: zero raised to a negative power is undefined
select (-1::float8) ^ 0.5;
--> ERROR 2201F: a negative number raised to a non-integer power yields a complex result
select 10::float8 ^ 400;
--> ERROR 22003: value out of range: overflow
select sin('inf');
--> ERROR 22003: input is out of range
select asin(2);
--> ERROR 22003: input is out of range
select acosd(2);
--> ERROR 22003: input is out of range
select acosh(0);
--> ERROR 22003: input is out of range

select x, width_bucket(x, 0, 10, 5), width_bucket(x, 10, 0, 5), width_bucket(x::float8, 0, 10, 5), width_bucket(x::float8, 10, 0, 5), width_bucket(x, array[1, 5, 10.0])
  from unnest('{-1,0,1.99,2,9.9999,10,inf,null}'::numeric[]) x;
--> x:numeric | width_bucket:int4 | width_bucket:int4 | width_bucket:int4 | width_bucket:int4 | width_bucket:int4
--> -1 | 0 | 6 | 0 | 6 | 0
--> 0 | 1 | 6 | 1 | 6 | 0
--> 1.99 | 1 | 5 | 1 | 5 | 1
--> 10 | 6 | 1 | 6 | 1 | 3
--> 2 | 2 | 5 | 2 | 5 | 1
--> 9.9999 | 5 | 1 | 5 | 1 | 2
--> Infinity | 6 | 0 | 6 | 0 | 3
--> NULL | NULL | NULL | NULL | NULL | NULL
select width_bucket(1.0, 0, 10, 0);
--> ERROR 2201G: count must be greater than zero
select width_bucket(1.0, 2, 2, 1);
--> ERROR 2201G: lower bound cannot equal upper bound
select width_bucket('nan'::float8, 0, 1, 1);
--> ERROR 2201G: operand, lower bound, and upper bound cannot be NaN
select width_bucket(1.0, 0, 'inf', 1);
--> ERROR 2201G: lower and upper bounds must be finite
select bool_and(random() between 0 and 1), min(random(1, 2)), max(random(1, 2)), bool_and(random(0.10, 0.2) between 0.1 and 0.2), min(random_normal(5, 0)), min(random(null, 1))
  from generate_series(1, 200);
--> bool_and:bool | min:int4 | max:int4 | bool_and:bool | min:float8 | min:int4
--> t | 1 | 2 | t | 5 | NULL
select random(2, 1);
--> ERROR 22023: lower bound must be less than or equal to upper bound
select greatest(a, b), least(a, b, 3), greatest(a::float8, 'nan'), least(a::float8, 'nan', b), greatest(a::text, b::text), greatest(a / 2.0, b), least(null::int4, null) from i;
--> greatest:int4 | least:int4 | greatest:float8 | least:float8 | greatest:text | greatest:numeric | least:int4
--> 1 | 1 | NaN | 1 | 1 | 0.50000000000000000000 | NULL
--> 1 | 1 | NaN | 1 | 1 | 1 | NULL
--> 2 | -7 | NaN | -7 | 2 | 2 | NULL
--> 2147483647 | -1 | NaN | -1 | 2147483647 | 1073741823.50000000 | NULL
--> 5 | 0 | NaN | 0 | 5 | 5 | NULL
--> 7 | -2 | NaN | -2 | 7 | 3.5000000000000000 | NULL
--> 7 | 2 | NaN | 2 | 7 | 3.5000000000000000 | NULL
