-- Roles, their attributes and their memberships. Roles outlive a database, so each file drops its own.
create role r_alice login password 'secret';
--> CREATE ROLE
create user r_bob with createrole connection limit 3 valid until '2040-01-01';
--> CREATE ROLE
create role r_staff role r_alice;
--> CREATE ROLE
create role r_alice;
--> ERROR 42710: role "r_alice" already exists
create role pg_mine;
--> ERROR 42939: role name "pg_mine" is reserved
create role r_bad connection limit -2;
--> ERROR 22023: invalid connection limit: -2
create role r_bad login nologin;
--> ERROR 42601: conflicting or redundant options
create role r_bad valid until 'never';
--> ERROR 22007: invalid input syntax for type timestamp with time zone: "never"
create role r_bad in role r_nobody;
--> ERROR 42704: role "r_nobody" does not exist
drop role r_nobody;
--> ERROR 42704: role "r_nobody" does not exist
drop role if exists r_nobody;
--> NOTICE 00000: role "r_nobody" does not exist, skipping
--> DROP ROLE
drop role current_user;
--> ERROR 22023: cannot use special role specifier in DROP ROLE
drop role pg_monitor;
--> ERROR 2BP01: cannot drop role pg_monitor because it is required by the database system
alter role pg_monitor login;
--> ERROR 42939: role name "pg_monitor" is reserved
alter role r_nobody login;
--> ERROR 42704: role "r_nobody" does not exist
grant r_staff to r_alice;
--> NOTICE 00000: role "r_alice" has already been granted membership in role "r_staff" by role "ursus"
--> GRANT ROLE
grant r_alice to r_staff;
--> ERROR 0LP01: role "r_alice" is a member of role "r_staff"
grant r_staff to r_staff;
--> ERROR 0LP01: role "r_staff" is a member of role "r_staff"
grant r_staff to public;
--> ERROR 42704: role "public" does not exist
revoke r_staff from r_bob;
--> WARNING 01000: role "r_bob" has not been granted membership in role "r_staff" by role "ursus"
--> REVOKE ROLE
begin;
--> BEGIN
create role r_brief;
--> CREATE ROLE
savepoint s;
--> SAVEPOINT
drop role r_brief;
--> DROP ROLE
rollback to s;
--> ROLLBACK
set role r_brief;
--> SET
select current_user;
--> current_user:name
--> r_brief
rollback;
--> ROLLBACK
set role r_brief;
--> ERROR 22023: role "r_brief" does not exist

set session authorization r_alice;
--> SET
select current_user, session_user, current_setting('is_superuser'), current_setting('role');
--> current_user:name | session_user:name | current_setting:text | current_setting:text
--> r_alice | r_alice | off | none
set role r_bob;
--> ERROR 42501: permission denied to set role "r_bob"
select set_config('role', 'r_bob', false);
--> ERROR 42501: permission denied to set role "r_bob"
set role r_staff;
--> SET
select current_user, session_user, user, current_role;
--> current_user:name | session_user:name | user:name | current_role:name
--> r_staff | r_alice | r_staff | r_staff
reset all;
--> RESET
show role;
--> role:text
--> r_staff
reset role;
--> RESET
begin;
--> BEGIN
set local role r_staff;
--> SET
select current_user;
--> current_user:name
--> r_staff
commit;
--> COMMIT
select current_user;
--> current_user:name
--> r_alice
create role r_new;
--> ERROR 42501: permission denied to create role
drop role r_bob;
--> ERROR 42501: permission denied to drop role
alter role r_alice superuser;
--> ERROR 42501: permission denied to alter role
alter role r_alice createrole;
--> ERROR 42501: permission denied to alter role
alter role r_alice password 'another';
--> ALTER ROLE
alter role r_alice set search_path = a, b;
--> ALTER ROLE
alter role r_alice set no_such_setting = 1;
--> ERROR 42704: unrecognized configuration parameter "no_such_setting"
alter role r_alice reset all;
--> ALTER ROLE
alter role r_bob password 'mine now';
--> ERROR 42501: permission denied to alter role
alter role r_bob set search_path = a;
--> ERROR 42501: permission denied to alter role
alter role all set search_path = a;
--> ERROR 42501: permission denied to alter setting
alter role r_alice rename to r_alicia;
--> ERROR 0A000: session user cannot be renamed
alter role r_bob rename to r_rob;
--> ERROR 42501: permission denied to rename role
grant r_bob to r_alice;
--> ERROR 42501: permission denied to grant role "r_bob"
grant r_staff to r_bob;
--> ERROR 42501: permission denied to grant role "r_staff"
revoke r_staff from r_alice;
--> ERROR 42501: permission denied to revoke role "r_staff"
grant pg_read_all_data to r_alice;
--> ERROR 42501: permission denied to grant role "pg_read_all_data"
discard all;
--> DISCARD ALL
show is_superuser;
--> is_superuser:text
--> on

-- CREATEROLE governs the roles that its holder has made, and no others.
set session authorization r_bob;
--> SET
create role r_new superuser;
--> ERROR 42501: permission denied to create role
create role r_new createdb;
--> ERROR 42501: permission denied to create role
create role r_new in role r_staff;
--> ERROR 42501: permission denied to grant role "r_staff"
create role r_new login;
--> CREATE ROLE
set role r_new;
--> ERROR 42501: permission denied to set role "r_new"
grant r_new to r_alice with admin option;
--> GRANT ROLE
alter role r_new nologin password 'x';
--> ALTER ROLE
alter role r_new replication;
--> ERROR 42501: permission denied to alter role
alter role r_new superuser;
--> ERROR 42501: permission denied to alter role
alter role r_alice nologin;
--> ERROR 42501: permission denied to alter role
drop role r_alice;
--> ERROR 42501: permission denied to drop role
drop role r_bob;
--> ERROR 55006: current user cannot be dropped
grant r_new to r_bob with set true;
--> GRANT ROLE
set role r_new;
--> SET
select current_user;
--> current_user:name
--> r_new
set session authorization r_alice;
--> SET
select current_user;
--> current_user:name
--> r_alice
grant r_new to r_staff;
--> GRANT ROLE
set session authorization r_bob;
--> SET
revoke admin option for r_new from r_alice;
--> ERROR 2BP01: dependent privileges exist
revoke r_new from r_alice cascade;
--> REVOKE ROLE
alter role r_new rename to r_newer;
--> ALTER ROLE
drop role r_newer;
--> DROP ROLE
reset session authorization;
--> RESET

-- INHERIT and SET are separate.
create table ledger as select 1 as n;
--> SELECT 1
grant select on ledger to r_staff;
--> GRANT
grant r_staff to r_bob with inherit false;
--> GRANT ROLE
grant r_staff to r_alice with set false;
--> GRANT ROLE
grant r_staff to r_alice with colour true;
--> ERROR 42601: unrecognized role option "colour"
set session authorization r_bob;
--> SET
table ledger;
--> ERROR 42501: permission denied for table ledger
set role r_staff;
--> SET
table ledger;
--> n:int4
--> 1
set session authorization r_alice;
--> SET
table ledger;
--> n:int4
--> 1
set role r_staff;
--> ERROR 42501: permission denied to set role "r_staff"
reset session authorization;
--> RESET

-- A role of an old name has nothing of the old one's.
drop role r_staff;
--> ERROR 2BP01: role "r_staff" cannot be dropped because some objects depend on it
drop owned by r_staff;
--> DROP OWNED
drop role r_staff;
--> DROP ROLE
create role r_staff;
--> CREATE ROLE
set role r_staff;
--> SET
table ledger;
--> ERROR 42501: permission denied for table ledger
set role r_alice;
--> SET
table ledger;
--> ERROR 42501: permission denied for table ledger
reset role;
--> RESET
grant pg_read_all_data to r_alice;
--> GRANT ROLE
set role r_alice;
--> SET
table ledger;
--> n:int4
--> 1
delete from ledger;
--> ERROR 42501: permission denied for table ledger
reset role;
--> RESET
drop role r_alice, r_bob, r_staff;
--> DROP ROLE
