-- Prepared statements and cursors.
prepare add (int, int) as select $1 + $2 as total;
--> PREPARE
execute add(1, 2 * 3);
--> total:int4
--> 7
execute add(1);
--> ERROR 42601: wrong number of parameters for prepared statement "add"
execute add('1', null);
--> total:int4
--> NULL
prepare add as select 1;
--> ERROR 42P05: prepared statement "add" already exists
prepare inferred as select $1 || 'x', $2 + 1.5;
--> PREPARE
execute inferred('a', 2);
--> ?column?:text | ?column?:numeric
--> ax | 3.5
prepare bad as select * from missing;
--> ERROR 42P01: relation "missing" does not exist
deallocate add;
--> DEALLOCATE
execute add(1, 2);
--> ERROR 26000: prepared statement "add" does not exist
deallocate add;
--> ERROR 26000: prepared statement "add" does not exist
deallocate all;
--> DEALLOCATE ALL
declare c cursor for select 1;
--> ERROR 25P01: DECLARE CURSOR can only be used in transaction blocks
begin;
--> BEGIN
declare c cursor for select n from generate_series(1, 10) n order by n;
--> DECLARE CURSOR
fetch c;
--> n:int4
--> 1
fetch 2 from c;
--> n:int4
--> 2
--> 3
move forward 3 in c;
--> MOVE 3
fetch absolute 8 from c;
--> n:int4
--> 8
fetch all from c;
--> n:int4
--> 9
--> 10
fetch next from c;
--> n:int4
close c;
--> CLOSE CURSOR
declare c no scroll cursor for select 1;
--> DECLARE CURSOR
fetch backward 1 from c;
--> ERROR 55000: cursor can only scan forward
rollback;
--> ROLLBACK
declare held cursor with hold for select n from generate_series(1, 3) n order by n;
--> DECLARE CURSOR
fetch 2 from held;
--> n:int4
--> 1
--> 2
begin;
--> BEGIN
rollback;
--> ROLLBACK
fetch 2 from held;
--> n:int4
--> 3
close all;
--> CLOSE CURSOR ALL
fetch held;
--> ERROR 34000: cursor "held" does not exist
begin;
--> BEGIN
declare s scroll cursor for select n from generate_series(1, 5) n order by n;
--> DECLARE CURSOR
fetch last from s;
--> n:int4
--> 5
fetch backward 2 from s;
--> n:int4
--> 4
--> 3
fetch relative -1 from s;
--> n:int4
--> 2
fetch 0 from s;
--> n:int4
--> 2
fetch absolute -2 from s;
--> n:int4
--> 4
fetch backward all from s;
--> n:int4
--> 3
--> 2
--> 1
fetch first from s;
--> n:int4
--> 1
declare s cursor for select 1;
--> ERROR 42P03: cursor "s" already exists
rollback;
--> ROLLBACK
prepare p as select 1;
--> PREPARE
discard all;
--> DISCARD ALL
execute p;
--> ERROR 26000: prepared statement "p" does not exist
begin;
--> BEGIN
discard all;
--> ERROR 25001: DISCARD ALL cannot run inside a transaction block
rollback;
--> ROLLBACK
