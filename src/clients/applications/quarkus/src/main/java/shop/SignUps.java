package shop;

import dev.dibs.client.Dibs;
import dev.dibs.client.api.Enqueue;
import jakarta.inject.Inject;
import jakarta.inject.Singleton;
import jakarta.transaction.Transactional;

@Singleton
class SignUps {
  @Inject Dibs dibs;
  @Inject Notes notes;

  @Transactional(rollbackOn = Exception.class)
  void signUp(String name) throws Exception {
    dibs.enqueue(new Enqueue("welcomes").payload(name));
    notes.save("signed up " + name);
  }
}
