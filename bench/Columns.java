import java.sql.DriverManager;

/** Reads lines of a URL and a pattern, and prints how many columns those tables of the schema "many" have. */
public class Columns {
  public static void main(String[] args) throws Exception {
    var connections = new java.util.HashMap<String, java.sql.Connection>();
    for (var input = new java.util.Scanner(System.in); input.hasNextLine(); ) {
      var line = input.nextLine().split(" ");
      if (!connections.containsKey(line[0])) connections.put(line[0], DriverManager.getConnection(line[0]));
      int count = 0;
      for (var rows = connections.get(line[0]).getMetaData().getColumns(null, "many", line[1], "%"); rows.next(); ) count++;
      System.out.println(count);
    }
  }
}
