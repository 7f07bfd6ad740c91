import jakarta.servlet.ServletException;
import jakarta.servlet.http.HttpServlet;
import jakarta.servlet.http.HttpServletRequest;
import jakarta.servlet.http.HttpServletRequestWrapper;
import jakarta.servlet.http.HttpServletResponse;
import java.io.IOException;
import java.net.InetSocketAddress;
import java.util.HashMap;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import org.apache.iceberg.jdbc.JdbcCatalog;
import org.apache.iceberg.rest.RESTCatalogAdapter;
import org.apache.iceberg.rest.RESTCatalogServlet;
import org.eclipse.jetty.servlet.ServletContextHandler;
import org.eclipse.jetty.servlet.ServletHolder;

/**
 * Apache Iceberg's own REST server, put together as its test fixture is, but on loopback and with
 * many catalogs. A POST of key=value lines to /NAME makes one, which is then served below that path.
 */
public class Server extends HttpServlet {
  private final Map<String, RESTCatalogServlet> catalogs = new ConcurrentHashMap<>();

  @Override
  protected void service(HttpServletRequest request, HttpServletResponse response)
      throws ServletException, IOException {
    String[] path = request.getRequestURI().split("/", 3);
    if (path.length == 3) {
      catalogs.get(path[1]).service(new HttpServletRequestWrapper(request) {
        @Override
        public String getRequestURI() {
          return "/" + path[2];
        }
      }, response);
    } else if (request.getMethod().equals("POST")) {
      Map<String, String> properties = new HashMap<>(Map.of(
          "uri", "jdbc:sqlite:" + path[1] + ".db?synchronous=OFF", "clients", "1", "jdbc.schema-version", "V1"));
      request.getReader().lines().map(line -> line.split("=", 2)).forEach(pair -> properties.put(pair[0], pair[1]));
      JdbcCatalog catalog = new JdbcCatalog();
      catalog.initialize("rest", properties);
      catalogs.put(path[1], new RESTCatalogServlet(new RESTCatalogAdapter(catalog)));
    }
  }

  public static void main(String[] args) throws Exception {
    ServletContextHandler handler = new ServletContextHandler();
    handler.addServlet(new ServletHolder(new Server()), "/*");
    var server = new org.eclipse.jetty.server.Server(new InetSocketAddress("127.0.0.1", Integer.parseInt(args[0])));
    server.setHandler(handler);
    server.start();
    server.join();
  }
}
