// Prints what node-postgres reads from the server that libpq's variables name.
const { Client } = require("pg");
const Cursor = require("pg-cursor");

async function main() {
  const client = new Client();
  await client.connect();
  const read = await client.query("select * from kinds where id = any($1) or word = $2 order by id", [[0, 1], "wörd 7"]);
  console.log(JSON.stringify(read.rows));
  for (let id = 1; id <= 3; id++) {
    console.log((await client.query({ name: "one", text: "select exact from kinds where id = $1", values: [id] })).rows);
  }
  const cursor = client.query(new Cursor("select id from kinds order by id"));
  console.log((await cursor.read(100)).length, (await cursor.read(200)).length);
  await cursor.close();
  console.log(await client.query("select nothing from kinds").catch((error) => [error.code, error.position]));
  await client.end();
}

main();
