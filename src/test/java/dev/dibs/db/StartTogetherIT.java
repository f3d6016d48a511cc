package dev.dibs.db;

import static org.assertj.core.api.Assertions.assertThat;

import dev.dibs.testing.TestQueue;
import dev.dibs.testing.database.TestDatabase;
import dev.dibs.testing.process.Instance;
import dev.dibs.testing.process.Program;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

class StartTogetherIT {
  @Test
  void sixInstancesStartingTogetherOnAnEmptyDatabaseAllServe() {
    try (TestDatabase database = TestDatabase.create()) {
      Program program = Program.on(database);
      List<Instance> instances = Stream.generate(program::launch).limit(6).toList();
      try {
        TestQueue queue = TestQueue.on(instances.get(0).awaitReady());
        instances.forEach(each -> each.awaitReady().call("enqueue", queue.request()));
        assertThat(queue.claim("limit", 10)).hasSize(6);
      } finally {
        instances.forEach(Instance::close);
      }
    }
  }
}
