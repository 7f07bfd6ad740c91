create temp table s (t text);
--> CREATE TABLE
insert into s values (''), ('a'), ('Hello, wOrld 1st'), ('  padded  '), ('žluťoučký kůň úpěl ďábelské ódy'), ('日本語'), ('plain ASCII text, then É'), (null);
--> INSERT 0 8
--! parquet s
select length(t), char_length(t), character_length(t), octet_length(t), bit_length(t), ascii(t), upper(t), lower(t), initcap(t), reverse(t) from s;
--> length:int4 | char_length:int4 | character_length:int4 | octet_length:int4 | bit_length:int4 | ascii:int4 | upper:text | lower:text | initcap:text | reverse:text
--> 0 | 0 | 0 | 0 | 0 | 0 | `` | `` | `` | ``
--> 1 | 1 | 1 | 1 | 8 | 97 | A | a | A | a
--> 10 | 10 | 10 | 10 | 80 | 32 | `  PADDED  ` | `  padded  ` | `  Padded  ` | `  deddap  `
--> 16 | 16 | 16 | 16 | 128 | 72 | HELLO, WORLD 1ST | hello, world 1st | Hello, World 1st | ts1 dlrOw ,olleH
--> 24 | 24 | 24 | 25 | 200 | 112 | PLAIN ASCII TEXT, THEN É | plain ascii text, then é | Plain Ascii Text, Then É | É neht ,txet IICSA nialp
--> 3 | 3 | 3 | 9 | 72 | 26085 | 日本語 | 日本語 | 日本語 | 語本日
--> 31 | 31 | 31 | 43 | 344 | 382 | ŽLUŤOUČKÝ KŮŇ ÚPĚL ĎÁBELSKÉ ÓDY | žluťoučký kůň úpěl ďábelské ódy | Žluťoučký Kůň Úpěl Ďábelské Ódy | ydó ékslebáď lěpú ňůk ýkčuoťulž
--> NULL | NULL | NULL | NULL | NULL | NULL | NULL | NULL | NULL | NULL
select substring(t from 1 for 2), substring(t from 3), substr(t, -1, 4), substr(t, 10, 15), substring(t for 0), left(t, 3), left(t, -2), right(t, 3), right(t, -2) from s;
--> substring:text | substring:text | substr:text | substr:text | substring:text | left:text | left:text | right:text | right:text
--> He | llo, wOrld 1st | He | rld 1st | `` | Hel | Hello, wOrld 1 | 1st | llo, wOrld 1st
--> NULL | NULL | NULL | NULL | NULL | NULL | NULL | NULL | NULL
--> `  ` | `padded  ` | `  ` | ` ` | `` |   p |   padded | `d  ` | `padded  `
--> `` | `` | `` | `` | `` | `` | `` | `` | ``
--> a | `` | a | `` | `` | a | `` | a | ``
--> pl | ain ASCII text, then É | pl | II text, then É | `` | pla | plain ASCII text, then | n É | ain ASCII text, then É
--> žl | uťoučký kůň úpěl ďábelské ódy | žl |  kůň úpěl ďábel | `` | žlu | žluťoučký kůň úpěl ďábelské ó | ódy | uťoučký kůň úpěl ďábelské ódy
--> 日本 | 語 | 日本 | `` | `` | 日本語 | 日 | 日本語 | 語
select substring(t, 1, -1) from s;
--> ERROR 22011: negative substring length not allowed
select substr('abc', 2147483647, 2147483647), substr('abc', -2147483647, 2147483647), left('abc', -2147483647);
--> substr:text | substr:text | left:text
--> `` | `` | ``
select btrim(t), ltrim(t), rtrim(t), trim(both 'žyH ' from t), trim(leading 'a' from t), rtrim(t, ''), position('l' in t), strpos(t, ''), starts_with(t, 'H'), t ^@ '' from s;
--> btrim:text | ltrim:text | rtrim:text | btrim:text | ltrim:text | rtrim:text | position:int4 | strpos:int4 | starts_with:bool | ?column?:bool
--> Hello, wOrld 1st | Hello, wOrld 1st | Hello, wOrld 1st | ello, wOrld 1st | Hello, wOrld 1st | Hello, wOrld 1st | 3 | 1 | t | t
--> NULL | NULL | NULL | NULL | NULL | NULL | NULL | NULL | NULL | NULL
--> `` | `` | `` | `` | `` | `` | 0 | 1 | f | t
--> a | a | a | a | `` | a | 0 | 1 | f | t
--> padded | `padded  ` |   padded | padded | `  padded  ` | `  padded  ` | 0 | 1 | f | t
--> plain ASCII text, then É | plain ASCII text, then É | plain ASCII text, then É | plain ASCII text, then É | plain ASCII text, then É | plain ASCII text, then É | 2 | 1 | f | t
--> žluťoučký kůň úpěl ďábelské ódy | žluťoučký kůň úpěl ďábelské ódy | žluťoučký kůň úpěl ďábelské ódy | luťoučký kůň úpěl ďábelské ód | žluťoučký kůň úpěl ďábelské ódy | žluťoučký kůň úpěl ďábelské ódy | 2 | 1 | f | t
--> 日本語 | 日本語 | 日本語 | 日本語 | 日本語 | 日本語 | 0 | 1 | f | t
select lpad(t, 5), rpad(t, 12, 'é-'), lpad(t, -1), lpad(t, 20, ''), repeat(t, 2), repeat(t, -1), overlay(t placing 'XX' from 2), overlay(t placing 'é' from 3 for 0) from s;
--> lpad:text | rpad:text | lpad:text | lpad:text | repeat:text | repeat:text | overlay:text | overlay:text
-->     a | aé-é-é-é-é-é | `` | a | aa | `` | aXX | aé
-->   pad |   padded  é- | `` | `  padded  ` | `  padded    padded  ` | `` | ` XXadded  ` | `  épadded  `
-->   日本語 | 日本語é-é-é-é-é | `` | 日本語 | 日本語日本語 | `` | 日XX | 日本é語
--> Hello | Hello, wOrld | `` | Hello, wOrld 1st | Hello, wOrld 1stHello, wOrld 1st | `` | HXXlo, wOrld 1st | Heéllo, wOrld 1st
--> NULL | NULL | NULL | NULL | NULL | NULL | NULL | NULL
--> `     ` | é-é-é-é-é-é- | `` | `` | `` | `` | XX | é
--> plain | `plain ASCII ` | `` | plain ASCII text, th | plain ASCII text, then Éplain ASCII text, then É | `` | pXXin ASCII text, then É | pléain ASCII text, then É
--> žluťo | žluťoučký ků | `` | žluťoučký kůň úpěl ď | žluťoučký kůň úpěl ďábelské ódyžluťoučký kůň úpěl ďábelské ódy | `` | žXXťoučký kůň úpěl ďábelské ódy | žléuťoučký kůň úpěl ďábelské ódy
select overlay('abc' placing 'x' from 0);
--> ERROR 22011: negative substring length not allowed
select repeat('abc', 1000000000);
--> ERROR 54000: requested length too large
select lpad('a', 1000000000);
--> ERROR 54000: requested length too large
select replace(t, 'l', 'LL'), replace(t, '', 'x'), translate(t, 'lož ', 'É0'), split_part(t, ' ', 2), split_part(t, ' ', -1), split_part(t, '', 1), split_part(t, 'l', -9) from s;
--> replace:text | replace:text | translate:text | split_part:text | split_part:text | split_part:text | split_part:text
--> HeLLLLo, wOrLLd 1st | Hello, wOrld 1st | HeÉÉ0,wOrÉd1st | wOrld | 1st | Hello, wOrld 1st | ``
--> NULL | NULL | NULL | NULL | NULL | NULL | NULL
--> `  padded  ` | `  padded  ` | padded | `` | `` | `  padded  ` | ``
--> `` | `` | `` | `` | `` | `` | ``
--> a | a | a | `` | a | a | ``
--> pLLain ASCII text, then É | plain ASCII text, then É | pÉainASCIItext,thenÉ | ASCII | É | plain ASCII text, then É | ``
--> žLLuťoučký kůň úpěLL ďábeLLské ódy | žluťoučký kůň úpěl ďábelské ódy | Éuť0učkýkůňúpěÉďábeÉskéódy | kůň | ódy | žluťoučký kůň úpěl ďábelské ódy | ``
--> 日本語 | 日本語 | 日本語 | `` | 日本語 | 日本語 | ``
select split_part('a', ',', 0);
--> ERROR 22023: field position must not be zero
select string_to_array(t, ' '), string_to_array(t, ' ', ''), string_to_array(left(t, 3), null), string_to_array(t, '') from s;
--> string_to_array:text[] | string_to_array:text[] | string_to_array:text[] | string_to_array:text[]
--> NULL | NULL | NULL | NULL
--> {"","",padded,"",""} | {NULL,NULL,padded,NULL,NULL} | {" "," ",p} | {"  padded  "}
--> {"Hello,",wOrld,1st} | {"Hello,",wOrld,1st} | {H,e,l} | {"Hello, wOrld 1st"}
--> {a} | {a} | {a} | {a}
--> {plain,ASCII,"text,",then,É} | {plain,ASCII,"text,",then,É} | {p,l,a} | {"plain ASCII text, then É"}
--> {} | {} | {} | {}
--> {žluťoučký,kůň,úpěl,ďábelské,ódy} | {žluťoučký,kůň,úpěl,ďábelské,ódy} | {ž,l,u} | {"žluťoučký kůň úpěl ďábelské ódy"}
--> {日本語} | {日本語} | {日,本,語} | {日本語}
select string_to_table('a,,b', ',', ''), string_to_table(null, ',');
--> string_to_table:text | string_to_table:text
--> NULL | NULL
--> a | NULL
--> b | NULL
select t || '!', t || 1, 1.50 || t, t || true, concat(t, 1, null, true), concat_ws('-', null, t, 2), concat_ws(null, t), md5(t) from s;
--> ?column?:text | ?column?:text | ?column?:text | ?column?:text | concat:text | concat_ws:text | concat_ws:text | md5:text
-->   padded  ! |   padded  1 | `1.50  padded  ` |   padded  true |   padded  1t |   padded  -2 | NULL | 2c10e6b3ece52c46634f659109e15fea
--> ! | 1 | 1.50 | true | 1t | -2 | NULL | d41d8cd98f00b204e9800998ecf8427e
--> Hello, wOrld 1st! | Hello, wOrld 1st1 | 1.50Hello, wOrld 1st | Hello, wOrld 1sttrue | Hello, wOrld 1st1t | Hello, wOrld 1st-2 | NULL | d6fe61b87e0ef49673796d8e900c6e81
--> NULL | NULL | NULL | NULL | 1t | 2 | NULL | NULL
--> a! | a1 | 1.50a | atrue | a1t | a-2 | NULL | 0cc175b9c0f1b6a831c399e269772661
--> plain ASCII text, then É! | plain ASCII text, then É1 | 1.50plain ASCII text, then É | plain ASCII text, then Étrue | plain ASCII text, then É1t | plain ASCII text, then É-2 | NULL | 2db7f297f05a6272d0bfe31324223067
--> žluťoučký kůň úpěl ďábelské ódy! | žluťoučký kůň úpěl ďábelské ódy1 | 1.50žluťoučký kůň úpěl ďábelské ódy | žluťoučký kůň úpěl ďábelské ódytrue | žluťoučký kůň úpěl ďábelské ódy1t | žluťoučký kůň úpěl ďábelské ódy-2 | NULL | 52d7a5f3e834d0584a30d2963477879b
--> 日本語! | 日本語1 | 1.50日本語 | 日本語true | 日本語1t | 日本語-2 | NULL | 00110af8b4393ef3f72c50be5b332bec
select quote_ident(t), quote_literal(t), quote_nullable(t) from unnest(array['a', 'A', '1a', 'a1_', 'select', 'abort', '', 'a"b', 'it''s', 'a\b', null]) t;
--> quote_ident:text | quote_literal:text | quote_nullable:text
--> "" | '' | ''
--> "1a" | '1a' | '1a'
--> "A" | 'A' | 'A'
--> "a""b" | 'a"b' | 'a"b'
--> "a\b" | E'a\\b' | E'a\\b'
--> "it's" | 'it''s' | 'it''s'
--> "select" | 'select' | 'select'
--> NULL | NULL | `NULL`
--> a | 'a' | 'a'
--> a1_ | 'a1_' | 'a1_'
--> abort | 'abort' | 'abort'
select quote_literal(42.5), quote_nullable(true), quote_nullable(null::int4);
--> quote_literal:text | quote_nullable:text | quote_nullable:text
--> '42.5' | 'true' | `NULL`
select format('%s and %I and %L%%', 'a', 'b c', 'd''e'), format('%s|%L', null, null), format('%2$s %1$s %s', 'a', 'b'), format('%5s|%-5s|%*s|%*2$s', 'é', 4, -3, 'c', 'd'), format(null);
--> format:text | format:text | format:text | format:text | format:text
--> a and "b c" and 'd''e'% | |NULL | b a b | `    é|4    |c  |  -3` | NULL
select format('%s');
--> ERROR 22023: too few arguments for format()
select format('%d', 1);
--> ERROR 22023: unrecognized format() type specifier "d"
select format('%');
--> ERROR 22023: unterminated format() type specifier
select format('%0$s', 1);
--> ERROR 22023: format specifies argument 0, but arguments are numbered from 1
select format('%I', null);
--> ERROR 22004: null values cannot be formatted as an SQL identifier
select chr(65), chr(382), chr(null), unistr('d\0061t\+000061 \u0441\\ \D83D\DE00'), unistr(null);
--> chr:text | chr:text | chr:text | unistr:text | unistr:text
--> A | ž | NULL | data с\ 😀 | NULL
select chr(0);
--> ERROR 54000: null character not permitted
select chr(55296);
--> ERROR 54000: requested character not valid for encoding: 55296
select chr(1114112);
--> ERROR 54000: requested character too large for encoding: 1114112
select unistr('\12');
--> ERROR 42601: invalid Unicode escape
select normalize(U&'\0061\0308'), length(normalize('ä', nfd)), 'ä' is nfd normalized, is_normalized('a'), normalize(null);
--> normalize:text | length:int4 | is_normalized:bool | is_normalized:bool | normalize:text
--> ä | 2 | f | t | NULL
select parse_ident('"Some ""x""".Thing'), parse_ident('f(int)', false), parse_ident(null);
--> parse_ident:text[] | parse_ident:text[] | parse_ident:text[]
--> {"Some \"x\"",thing} | {f} | NULL
select parse_ident('a.');
--> ERROR 22023: string is not a valid identifier: "a."

select c, length(c), octet_length(c), c || '|', c::text, c::varchar(2), c = 'ab', upper(c), concat(c, '|') from (values ('ab'::char(4)), ('é'), (''), (null)) t(c);
--> c:bpchar | length:int4 | octet_length:int4 | ?column?:text | c:text | c:varchar(2) | ?column?:bool | upper:text | concat:text
--> NULL | NULL | NULL | NULL | NULL | NULL | NULL | NULL | |
--> `` | 0 | 0 | | | `` | `` | f | `` | |
--> `ab  ` | 2 | 4 | ab| | ab | ab | t | AB | ab  |
--> é | 1 | 2 | é| | é | é | f | É | é|
select 'abcdef'::char(3), 'abcdef'::varchar(3), 'é'::char, 'abc'::"char", 'é'::"char", ''::"char"::int4, 65::"char", repeat('é', 40)::name, array['abc']::varchar(2)[];
--> bpchar:bpchar(3) | varchar:varchar(3) | bpchar:bpchar(1) | char:char | char:char | int4:int4 | char:char | repeat:name | array:varchar(2)[]
--> abc | abc | é | a | \303 | 0 | A | ééééééééééééééééééééééééééééééé | {ab}
select s, pg_input_is_valid(s, 'varchar(2)') from unnest(array['ab', 'ab  ', 'abc']) s;
--> s:text | pg_input_is_valid:bool
--> `ab  ` | t
--> ab | t
--> abc | f
select 200::"char";
--> ERROR 22003: "char" out of range
select t from unnest(array['b', 'A', 'a', 'é', 'B', 'z']) t order by t collate "en-x-icu";
--> t:text
--> a
--> A
--> b
--> B
--> é
--> z

create temp table b (x bytea);
--> CREATE TABLE
insert into b values (''), ('\x00ff10'), ('a\\b\001'), ('\x de ad'), (null);
--> INSERT 0 5
select x, length(x), octet_length(x), bit_length(x), bit_count(x), x || x, substring(x from 2 for 1), position('\xff' in x), overlay(x placing '\x01' from 2), btrim(x, '\x0010'), ltrim(x, 'a'), rtrim(x, '\xad') from b;
--> x:bytea | length:int4 | octet_length:int4 | bit_length:int4 | bit_count:int8 | ?column?:bytea | substring:bytea | position:int4 | overlay:bytea | btrim:bytea | ltrim:bytea | rtrim:bytea
--> NULL | NULL | NULL | NULL | NULL | NULL | NULL | NULL | NULL | NULL | NULL | NULL
--> \x | 0 | 0 | 0 | 0 | \x | \x | 0 | \x01 | \x | \x | \x
--> \x00ff10 | 3 | 3 | 24 | 9 | \x00ff1000ff10 | \xff | 2 | \x000110 | \xff | \x00ff10 | \x00ff10
--> \x615c6201 | 4 | 4 | 32 | 11 | \x615c6201615c6201 | \x5c | 0 | \x61016201 | \x615c6201 | \x5c6201 | \x615c6201
--> \xdead | 2 | 2 | 16 | 11 | \xdeaddead | \xad | 0 | \xde01 | \xdead | \xdead | \xde
select encode(x, 'hex'), encode(x, 'base64'), encode(x, 'escape'), decode(encode(x, 'base64'), 'base64'), decode(encode(x, 'escape'), 'escape'), md5(x), sha224(x), sha256(x) from b;
--> encode:text | encode:text | encode:text | decode:bytea | decode:bytea | md5:text | sha224:bytea | sha256:bytea
--> 00ff10 | AP8Q | `\\000\\377\x10` | \x00ff10 | \x00ff10 | 481e4551ec039aada760901cf52b1917 | \xfb00d9d04bdeeb4c51a031ab62ad806c6b8d293efafb8456deae0320 | \x2da45f2cd1f9c8e69a67abf7a6b26c282533d0a7686787a9533265418680d4d2
--> 615c6201 | YVxiAQ== | `a\\\\b\x01` | \x615c6201 | \x615c6201 | ddf1264fe0e6c947b7c6d9a9c6968aba | \xbb6fda479c8fa1a7b641d10b462d93481b1eeff6e19b84f7b259fc2e | \x2729a9e483b0a3b5618c5722fd4368fa8acc2741f8fc03fa95ca0333521fd48f
--> NULL | NULL | NULL | NULL | NULL | NULL | NULL | NULL
--> `` | `` | `` | \x | \x | d41d8cd98f00b204e9800998ecf8427e | \xd14a028c2a3a2bc9476102bb288234c415a2b01f828ea62ac5b3e42f | \xe3b0c44298fc1c149afbf4c8996fb92427ae41e4649b934ca495991b7852b855
--> dead | 3q0= | \336\255 | \xdead | \xdead | 964407f3d22e0d327d4d5a0edd6e0c32 | \xf72c7ffa217bc5c019a3501038e1110b5529053ac28b123f0d4b8bf2 | \x59ca84fb79f2a7447b9e82c7412df58c688910cba202b7d4e9bf329ce07f931c
select sha384('abc'), sha512('abc'), sha384(null), sha512(null), encode(repeat('x', 60)::bytea, 'base64');
--> sha384:bytea | sha512:bytea | sha384:bytea | sha512:bytea | encode:text
--> \xcb00753f45a35e8bb5a03d699ac65007272c32ab0eded1631a8b605a43ff5bed8086072ba1e7cc2358baeca134c825a7 | \xddaf35a193617abacc417349ae20413112e6fa4e89a97ea20a9eeee64b55d39a2192992a274fc1a836ba3c23a3feebbd454d4423643ce80e2a9ac94fa54ca49f | NULL | NULL | `eHh4eHh4eHh4eHh4eHh4eHh4eHh4eHh4eHh4eHh4eHh4eHh4eHh4eHh4eHh4eHh4eHh4eHh4eHh4\neHh4`
select get_byte(x, 1), get_bit(x, 8), set_byte(x, 0, 257), set_bit(x, 9, 0) from b where x is null or x <> '';
--> get_byte:int4 | get_bit:int4 | set_byte:bytea | set_bit:bytea
--> 173 | 1 | \x01ad | \xdead
--> 255 | 1 | \x01ff10 | \x00fd10
--> 92 | 0 | \x015c6201 | \x615c6201
--> NULL | NULL | NULL | NULL
select get_byte('\x00', 1);
--> ERROR 2202E: index 1 out of valid range, 0..0
select set_bit('\x00'::bytea, 0, 2);
--> ERROR 22023: new bit must be 0 or 1
select '\x0'::bytea;
--> ERROR 22023: invalid hexadecimal data: odd number of digits
select '\xzz'::bytea;
--> ERROR 22023: invalid hexadecimal digit: "z"
select '\9'::bytea;
--> ERROR 22P02: invalid input syntax for type bytea
select decode('a', 'rot13');
--> ERROR 22023: unrecognized encoding: "rot13"
select decode('a?==', 'base64');
--> ERROR 22023: invalid symbol "?" found while decoding base64 sequence
select decode('abc', 'base64');
--> ERROR 22023: invalid base64 end sequence
set bytea_output = escape;
--> SET
select x from b;
--> x:bytea
--> NULL
--> \000\377\020
--> \336\255
--> ``
--> a\\b\001
reset bytea_output;
--> RESET
select convert_to('é', 'UTF8'), convert_to('é', 'LATIN1'), convert_from('\xe9', 'latin1'), convert('\xc3a9', 'utf-8', 'WIN1252'), convert_from(null, 'UTF8');
--> convert_to:bytea | convert_to:bytea | convert_from:text | convert:bytea | convert_from:text
--> \xc3a9 | \xe9 | é | \xe9 | NULL
select convert_from('\xc328', 'UTF8');
--> ERROR 22021: invalid byte sequence for encoding "UTF8": 0xc3 0x28
select convert_to('日', 'LATIN1');
--> ERROR 22P05: character with byte sequence 0xe6 0x97 0xa5 in encoding "UTF8" has no equivalent in encoding "LATIN1"
