-- Transaction blocks, savepoints and the aborted state.
commit;
--> WARNING 25P01: there is no transaction in progress
--> COMMIT
rollback;
--> WARNING 25P01: there is no transaction in progress
--> ROLLBACK
savepoint a;
--> ERROR 25P01: SAVEPOINT can only be used in transaction blocks
release a;
--> ERROR 25P01: RELEASE SAVEPOINT can only be used in transaction blocks
rollback to a;
--> ERROR 25P01: ROLLBACK TO SAVEPOINT can only be used in transaction blocks
commit and chain;
--> ERROR 25P01: COMMIT AND CHAIN can only be used in transaction blocks
begin;
--> BEGIN
begin;
--> WARNING 25001: there is already a transaction in progress
--> BEGIN
create temp table t (a int not null, b text);
--> CREATE TABLE
insert into t values (1, 'one');
--> INSERT 0 1
savepoint s;
--> SAVEPOINT
insert into t values (2, 'two');
--> INSERT 0 1
select * from t;
--> a:int4 | b:text
--> 1 | one
--> 2 | two
rollback to s;
--> ROLLBACK
select * from t;
--> a:int4 | b:text
--> 1 | one
select 1 / 0;
--> ERROR 22012: division by zero
select 1;
--> ERROR 25P02: current transaction is aborted, commands ignored until end of transaction block
show timezone;
--> ERROR 25P02: current transaction is aborted, commands ignored until end of transaction block
savepoint other;
--> ERROR 25P02: current transaction is aborted, commands ignored until end of transaction block
rollback to missing;
--> ERROR 3B001: savepoint "missing" does not exist
rollback to s;
--> ROLLBACK
release s;
--> RELEASE
commit;
--> COMMIT
select * from t;
--> a:int4 | b:text
--> 1 | one
begin;
--> BEGIN
drop table t;
--> DROP TABLE
select * from t;
--> ERROR 42P01: relation "t" does not exist
commit;
--> ROLLBACK
select * from t;
--> a:int4 | b:text
--> 1 | one

-- Several statements in one message are one transaction.
insert into t values (3, 'three'); select 1 / 0;
--> INSERT 0 1
--> ERROR 22012: division by zero
insert into t values (4, 'four'); commit; insert into t values (5, 'five'); select 1 / 0;
--> WARNING 25P01: there is no transaction in progress
--> INSERT 0 1
--> COMMIT
--> INSERT 0 1
--> ERROR 22012: division by zero
select * from t;
--> a:int4 | b:text
--> 1 | one
--> 4 | four

start transaction isolation level repeatable read, read only;
--> START TRANSACTION
show transaction_isolation;
--> transaction_isolation:text
--> repeatable read
show transaction_read_only;
--> transaction_read_only:text
--> on
insert into t values (6, 'six');
--> INSERT 0 1
commit and chain;
--> COMMIT
show transaction_isolation;
--> transaction_isolation:text
--> repeatable read
create temp table u (a int);
--> ERROR 25006: cannot execute CREATE TABLE in a read-only transaction
rollback;
--> ROLLBACK
show transaction_isolation;
--> transaction_isolation:text
--> read committed
set session characteristics as transaction isolation level serializable;
--> SET
show transaction isolation level;
--> transaction_isolation:text
--> serializable
begin;
--> BEGIN
select 1;
--> ?column?:int4
--> 1
set transaction isolation level read committed;
--> ERROR 25001: SET TRANSACTION ISOLATION LEVEL must be called before any query
rollback;
--> ROLLBACK
begin;
--> BEGIN
create temp table dropped (a int) on commit drop;
--> CREATE TABLE
create temp table emptied (a int) on commit delete rows;
--> CREATE TABLE
insert into emptied values (1);
--> INSERT 0 1
select * from emptied;
--> a:int4
--> 1
commit;
--> COMMIT
select * from emptied;
--> a:int4
select * from dropped;
--> ERROR 42P01: relation "dropped" does not exist
