import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.net.HttpURLConnection;
import java.net.URI;
import java.util.Map;
import org.apache.iceberg.exceptions.NotFoundException;
import org.apache.iceberg.inmemory.InMemoryInputFile;
import org.apache.iceberg.io.FileIO;
import org.apache.iceberg.io.InputFile;
import org.apache.iceberg.io.OutputFile;
import org.apache.iceberg.io.PositionOutputStream;

/** Keeps a catalog's metadata files in the fake of OneLake, whose URL and token are properties. */
public class OneLakeIO implements FileIO {
  private Map<String, String> properties;

  @Override
  public void initialize(Map<String, String> given) {
    properties = given;
  }

  private byte[] request(String method, String location, byte[] body) {
    URI file = URI.create(location);
    try {
      var url = URI.create(properties.get("onelake.url") + "/" + file.getUserInfo() + file.getRawPath()).toURL();
      var connection = (HttpURLConnection) url.openConnection();
      connection.setRequestMethod(method);
      connection.setRequestProperty("Authorization", "Bearer " + properties.get("onelake.token"));
      connection.setRequestProperty("x-ms-version", "2023-11-03");
      if (body != null) {
        connection.setRequestProperty("x-ms-blob-type", "BlockBlob");
        connection.setDoOutput(true);
        connection.getOutputStream().write(body);
      }
      if (connection.getResponseCode() == 404) {
        throw new NotFoundException("No file at %s", location);
      }
      return connection.getInputStream().readAllBytes();
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  @Override
  public InputFile newInputFile(String location) {
    return new InMemoryInputFile(location, request("GET", location, null));
  }

  @Override
  public void deleteFile(String location) {
    request("DELETE", location, null);
  }

  @Override
  public OutputFile newOutputFile(String location) {
    ByteArrayOutputStream bytes = new ByteArrayOutputStream();
    return new OutputFile() {
      public PositionOutputStream create() {
        return new PositionOutputStream() {
          public long getPos() {
            return bytes.size();
          }

          public void write(int b) {
            bytes.write(b);
          }

          public void close() {
            request("PUT", location, bytes.toByteArray());
          }
        };
      }

      public PositionOutputStream createOrOverwrite() {
        return create();
      }

      public String location() {
        return location;
      }

      public InputFile toInputFile() {
        return newInputFile(location);
      }
    };
  }
}
