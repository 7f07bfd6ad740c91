-- What is refused before any data is read.
create temp table a (k int, x int, s text);
--> CREATE TABLE
insert into a values (1, 10, 'one'), (2, 20, 'two'), (2, 0, 'deux'), (3, null, null), (null, 50, 'none'), (5, 5, 'five');
--> INSERT 0 6
create temp table b (k int, y int, n numeric(6,2));
--> CREATE TABLE
insert into b values (1, 1, 1.50), (1, 2, 2.25), (2, null, 3.00), (4, 0, null), (null, 7, 0.10), (5, 5, 5.00);
--> INSERT 0 6
create temp table c (k bigint, z int);
--> CREATE TABLE
insert into c values (1, 100), (2, 200), (4, 400), (6, 600);
--> INSERT 0 4
create temp table e (k int, v int);
--> CREATE TABLE
--! parquet a b c
select nope from a;
--> ERROR 42703: column "nope" does not exist
select a.nope from a;
--> ERROR 42703: column a.nope does not exist
select k from a, b;
--> ERROR 42702: column reference "k" is ambiguous
select z.k from a;
--> ERROR 42P01: missing FROM-clause entry for table "z"
select a.k from a t;
--> ERROR 42P01: invalid reference to FROM-clause entry for table "a"
select * from a, (select a.k) t;
--> ERROR 42P01: invalid reference to FROM-clause entry for table "a"
select * from a right join lateral (select a.k) t on true;
--> ERROR 42P10: invalid reference to FROM-clause entry for table "a"
select * from a, b join c on a.k = c.k;
--> ERROR 42P01: invalid reference to FROM-clause entry for table "a"
select * from nope;
--> ERROR 42P01: relation "nope" does not exist
select * from nope.nope;
--> ERROR 42P01: relation "nope.nope" does not exist
select * from other.public.a;
--> ERROR 0A000: cross-database references are not implemented: "other.public.a"
select * from a, a;
--> ERROR 42712: table name "a" specified more than once
select * from a t (p, q, r, u);
--> ERROR 42P10: table "t" has 3 columns available but 4 columns specified
select * from a join b using (x);
--> ERROR 42703: column "x" specified in USING clause does not exist in right table
select * from a join b using (k, k);
--> ERROR 42701: column name "k" appears more than once in USING clause
select * from a join (select 'x'::text as k) t using (k);
--> ERROR 42883: operator does not exist: integer = text
select *;
--> ERROR 42601: SELECT * with no tables specified is not valid
select t.v from (select 1 as v, 2 as v) t;
--> ERROR 42702: column reference "v" is ambiguous
select nope(1, 'x');
--> ERROR 42883: function nope(integer, unknown) does not exist
select abs(true);
--> ERROR 42883: function abs(boolean) does not exist
select abs(1, x => 2);
--> ERROR 42883: function abs(integer, x => integer) does not exist
select 1 + true;
--> ERROR 42883: operator does not exist: integer + boolean
select -true;
--> ERROR 42883: operator does not exist: - boolean
select '1' + '2';
--> ERROR 42725: operator is not unique: unknown + unknown
select 1 = 'a'::text;
--> ERROR 42883: operator does not exist: integer = text
select '{}'::json = '{}'::json;
--> ERROR 42883: operator does not exist: json = json
select '{}'::json order by 1;
--> ERROR 42883: could not identify an ordering operator for type json
select 'x'::int;
--> ERROR 22P02: invalid input syntax for type integer: "x"
select 1 + 'x';
--> ERROR 22P02: invalid input syntax for type integer: "x"
select true::date;
--> ERROR 42846: cannot cast type boolean to date
select 1::nope;
--> ERROR 42704: type "nope" does not exist
select 1::int4(2);
--> ERROR 42601: type modifier is not allowed for type "int4"
select k from a where k;
--> ERROR 42804: argument of WHERE must be type boolean, not type integer
select * from a join b on 1;
--> ERROR 42804: argument of JOIN/ON must be type boolean, not type integer
select 1 and true;
--> ERROR 42804: argument of AND must be type boolean, not type integer
select 1 is true;
--> ERROR 42804: argument of IS TRUE must be type boolean, not type integer
select case when 1 then 2 end;
--> ERROR 42804: argument of CASE/WHEN must be type boolean, not type integer
select case when true then 1 else 'a'::text end;
--> ERROR 42804: CASE types text and integer cannot be matched
select coalesce(1, true);
--> ERROR 42804: COALESCE types integer and boolean cannot be matched
select coalesce(date '2001-01-01', time '01:00');
--> ERROR 42846: COALESCE could not convert type time without time zone to date
select array[];
--> ERROR 42P18: cannot determine type of empty array
select (1)[1];
--> ERROR 42804: cannot subscript type integer because it does not support subscripting
select (array[1])[true];
--> ERROR 42804: array subscript must have type integer
select (1).x;
--> ERROR 42809: column notation .x applied to type integer, which is not a composite type
select (1, 2) = (1, 2, 3);
--> ERROR 42601: unequal number of entries in row expressions
select (select 1, 2);
--> ERROR 42601: subquery must return only one column
select 1 in (select 1, 2);
--> ERROR 42601: subquery has too many columns
select (1, 2) in (select 1);
--> ERROR 42601: subquery has too few columns
select 1 = any (1);
--> ERROR 42809: op ANY/ALL (array) requires array on right side
select array_length('{1}', 1);
--> ERROR 42804: could not determine polymorphic type because input has type unknown
select 1 collate "C";
--> ERROR 42804: collations are not supported by type integer
select default;
--> ERROR 42601: DEFAULT is not allowed in this context
select from from;
--> ERROR 42601: syntax error at or near "from"
insert into e values (1, 2, 3);
--> ERROR 42601: INSERT has more expressions than target columns
insert into e (k, v) values (1);
--> ERROR 42601: INSERT has more target columns than expressions
insert into e (nope) values (1);
--> ERROR 42703: column "nope" of relation "e" does not exist
insert into e (k, k) values (1, 2);
--> ERROR 42701: column "k" specified more than once
insert into e values (true);
--> ERROR 42804: column "k" is of type integer but expression is of type boolean
insert into e (v, k) values (1.5, default), ('3', 4);
--> INSERT 0 2
insert into e select '5', null;
--> INSERT 0 1
select * from e;
--> k:int4 | v:int4
--> 4 | 3
--> 5 | NULL
--> NULL | 2
