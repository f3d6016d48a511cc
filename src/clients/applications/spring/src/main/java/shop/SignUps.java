package shop;

import dev.dibs.client.Dibs;
import dev.dibs.client.Queue;
import dev.dibs.spring.DibsHandler;
import dev.dibs.spring.DibsSchedule;
import org.springframework.stereotype.Service;
import org.springframework.transaction.annotation.Transactional;

@Service
public class SignUps {
  public record Welcome(String userName) {}

  private final Notes notes; // your own repository
  private final Queue<Welcome> welcomes;

  SignUps(Notes notes, Dibs dibs) {
    this.notes = notes;
    this.welcomes = dibs.queue("welcomes", Welcome.class);
  }

  @Transactional // the row and the job commit together, or neither does
  public void signUp(String name) {
    notes.save("signed up " + name);
    welcomes.enqueue(new Welcome(name));
  }

  @DibsHandler(queue = "welcomes", transactional = true) // its row is written exactly once
  void welcome(Welcome welcome) {
    notes.save("welcomed " + welcome.userName());
  }

  @DibsSchedule(name = "prices", cron = "* * * * *") // once a minute over all replicas
  void syncPrices() {
    System.out.println("syncing prices");
  }
}
