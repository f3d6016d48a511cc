package bare;

import dev.dibs.spring.DibsHandler;
import java.util.List;
import org.springframework.boot.SpringApplication;
import org.springframework.boot.autoconfigure.SpringBootApplication;

/** An application that needs nothing but the starter. */
@SpringBootApplication
public class Bare {
  public static void main(String[] args) {
    SpringApplication.run(Bare.class, args);
  }

  @DibsHandler(queue = "sums")
  long sum(List<Long> numbers) {
    return numbers.stream().mapToLong(Long::longValue).sum();
  }
}
