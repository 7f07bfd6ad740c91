import java.sql.*;
import java.util.*;

/** Prints what pgJDBC tells of the server that libpq's variables name. */
public class Metadata {
  public static void main(String[] args) throws Exception {
    var env = System.getenv();
    var url = "jdbc:postgresql://%s:%s/%s".formatted(env.get("PGHOST"), env.get("PGPORT"), env.get("PGDATABASE"));
    try (var connection = DriverManager.getConnection(url, env.get("PGUSER"), env.get("PGPASSWORD"))) {
      describeDatabase(connection.getMetaData());
      describeResults(connection);
      runStatements(connection);
    }
  }

  static void print(String title, ResultSet rows) throws SQLException {
    var shape = rows.getMetaData();
    while (rows.next()) {
      var line = new StringBuilder(title);
      for (int i = 1; i <= shape.getColumnCount(); i++) {
        // Estimates and OIDs are each server's own.
        if (!Set.of("CARDINALITY", "PAGES", "SPECIFIC_NAME").contains(shape.getColumnLabel(i).toUpperCase())) {
          line.append(" ").append(shape.getColumnLabel(i)).append("=").append(rows.getString(i));
        }
      }
      System.out.println(line);
    }
  }

  static void describeDatabase(DatabaseMetaData meta) throws SQLException {
    System.out.println(List.of(meta.getDatabaseProductName(), meta.getDatabaseMajorVersion(), meta.getUserName(),
        meta.getMaxTableNameLength(), meta.getMaxColumnsInIndex(), meta.getDefaultTransactionIsolation(),
        new TreeSet<>(List.of(meta.getSQLKeywords().split(",")))));
    print("schemas", meta.getSchemas());
    for (var schema : List.of("shop", "public")) {
      print("tables", meta.getTables(null, schema, "%", null));
      print("columns", meta.getColumns(null, schema, "%", "%"));
      print("privileges", meta.getTablePrivileges(null, schema, "%"));
    }
    for (var table : List.of("customer", "Order", "names")) {
      print("primary", meta.getPrimaryKeys(null, "shop", table));
      print("imported", meta.getImportedKeys(null, "shop", table));
      print("exported", meta.getExportedKeys(null, "shop", table));
      print("index", meta.getIndexInfo(null, "shop", table, false, true));
      print("best", meta.getBestRowIdentifier(null, "shop", table, 0, true));
      print("column privileges", meta.getColumnPrivileges(null, "shop", table, "id"));
    }
    print("cross", meta.getCrossReference(null, "shop", "customer", null, "shop", "Order"));
    print("functions", meta.getFunctions(null, "shop", "%"));
    print("parameters", meta.getFunctionColumns(null, "shop", "%", "%"));
    print("procedures", meta.getProcedures(null, "shop", "%"));
    print("types", meta.getUDTs(null, "shop", "%", null));
    var types = new TreeMap<String, Integer>();
    for (var rows = meta.getTypeInfo(); rows.next(); ) types.put(rows.getString(1), rows.getInt(2));
    types.keySet().retainAll(Set.of("int4", "numeric", "varchar", "timestamptz", "_int4", "uuid", "serial"));
    System.out.println(types);
    for (var rows = meta.getCatalogs(); rows.next(); ) {
      if (rows.getString(1).equals("ursus")) System.out.println("catalog ursus");
    }
  }

  static void describeResults(Connection connection) throws SQLException {
    for (var query : List.of("select * from kinds", "select * from shop.spend",
        "with o as (select * from shop.\"Order\") select o.id, name as who, credit + 1, max(price) from o join shop.customer c on c.id = customer group by 1, 2, 3 order by 2")) {
      var shape = connection.prepareStatement(query).getMetaData();
      for (int i = 1; i <= shape.getColumnCount(); i++) {
        System.out.println(List.of("result", shape.getColumnLabel(i), shape.getTableName(i), shape.getColumnTypeName(i),
            shape.getColumnClassName(i), shape.getPrecision(i), shape.getScale(i), shape.getColumnDisplaySize(i),
            shape.isNullable(i), shape.isAutoIncrement(i), ((org.postgresql.PGResultSetMetaData) shape).getBaseColumnName(i)));
      }
    }
  }

  static void runStatements(Connection connection) throws SQLException {
    connection.setAutoCommit(false);
    var fetching = connection.createStatement();
    fetching.setFetchSize(7);
    print("fetched", fetching.executeQuery("select * from kinds order by id"));
    // From the sixth run the driver uses a named statement and binary values.
    var prepared = connection.prepareStatement("select id, big, double, exact, word, day, moment, instant, key from kinds where id = ? and day > ?");
    for (int i = 1; i <= 10; i++) {
      prepared.setInt(1, i);
      prepared.setDate(2, java.sql.Date.valueOf("2020-01-01"));
      print("prepared", prepared.executeQuery());
    }
    var batch = connection.prepareStatement("insert into shop.customer (name, credit, joined) values (?, ?, ?)", new String[] {"id"});
    for (int i = 0; i < 30; i++) {
      batch.setString(1, "batch " + i);
      batch.setBigDecimal(2, java.math.BigDecimal.valueOf(i, 1));
      batch.setObject(3, java.time.LocalDate.of(2024, 1, 1 + i));
      batch.addBatch();
    }
    System.out.println(Arrays.toString(batch.executeBatch()));
    print("keys", batch.getGeneratedKeys());
    var savepoint = connection.setSavepoint();
    try {
      batch.addBatch();
      batch.executeBatch();
    } catch (BatchUpdateException e) {
      System.out.println("refused " + e.getSQLState());
      connection.rollback(savepoint);
    }
    connection.commit();
    connection.setReadOnly(true);
    print("stored", fetching.executeQuery("select * from shop.customer order by id"));
  }
}
