package shop;

import static dev.dibs.client.Worker.State.FAILED;

import com.fasterxml.jackson.databind.ObjectMapper;
import dev.dibs.client.Dibs;
import dev.dibs.client.Job;
import dev.dibs.client.Transactions;
import dev.dibs.client.Worker;
import io.quarkus.narayana.jta.QuarkusTransaction;
import io.quarkus.runtime.Shutdown;
import io.quarkus.runtime.Startup;
import jakarta.enterprise.inject.Produces;
import jakarta.inject.Inject;
import jakarta.inject.Singleton;
import jakarta.transaction.Transactional;
import javax.sql.DataSource;
import org.eclipse.microprofile.health.HealthCheck;
import org.eclipse.microprofile.health.HealthCheckResponse;
import org.eclipse.microprofile.health.Liveness;

@Liveness
@Singleton
public class Jobs implements HealthCheck {
  @Produces final Dibs dibs;
  final Worker worker;
  @Inject Notes notes; // your own repository

  Jobs(DataSource db, ObjectMapper mapper) {
    Transactions jta = () -> QuarkusTransaction.isActive() ? db.getConnection() : null;
    dibs = Dibs.builder().mapper(mapper).joinTransactions(jta).build();
    worker = dibs.worker().concurrency(8);
  }

  @Transactional(rollbackOn = Exception.class)
  void welcome(Job<String> job) throws Exception {
    notes.save("welcomed " + job.payload());
    dibs.completeInTransaction(job, null);
  }

  @Startup void start() { worker.consume(dibs.queue("welcomes", String.class), this::welcome).start(); }
  @Shutdown void stop() { worker.close(); }
  public HealthCheckResponse call() { return HealthCheckResponse.named("dibs").status(worker.state() != FAILED).build(); }
}
