package dev.dibs.workflow.recipe;

import static dev.dibs.testing.Trees.obj;
import static dev.dibs.testing.Waits.eventually;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.dibs.testing.Client;
import dev.dibs.testing.DocsPage;
import dev.dibs.testing.Race;
import dev.dibs.testing.Shared;
import dev.dibs.testing.Trees;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Random;
import java.util.Set;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

/**
 * The recipe of docs/guides/workflows.md, with the tables, functions and steps that the page shows.
 */
class OrderRecipeIT {
  private static final String PAGE = "docs/guides/workflows.md";
  private static final int ORDERS = 60;
  private static final int STOCK = 70;

  private final Client dibs = Shared.a();

  @BeforeEach
  void createTheShop() throws IOException {
    Shared.database().execute("drop schema if exists shop cascade");
    Shared.database().execute(fromPage("```sql\n(create schema shop.*?)```"));
  }

  @Test
  void thePageShowsWhatHappens() {
    DocsPage.read(PAGE).run();
  }

  @Test
  void everyOrderEndsWhollyDoneOrWhollyUndoneWhileWorkersDieAndTheServiceFails()
      throws IOException {
    Shared.database().execute("update shop.stock set units = ?", STOCK);
    String name = Shared.name("order");
    String template =
        fromPage("start-workflow -d '(\\{\\s*\"name\": \"order\".*?)'")
            .replace("shop-", name + "-");
    List<String> queues = Trees.parse(template).findValuesAsText("queue");
    for (String queue : queues) {
      dibs.call(
          "set-queue",
          "queue",
          queue,
          "lease",
          "500ms",
          "backoff",
          obj("initial", "1ms", "max", "5ms"));
    }
    for (int i = 0; i < ORDERS; i++) {
      ObjectNode request = (ObjectNode) Trees.parse(template);
      request.put("name", name).put("key", "o" + i);
      request.set("input", obj("order", "o" + i, "item", "lamp", "units", 1 + i % 3));
      dibs.call("start-workflow", request);
    }

    try (PointsService points = new PointsService(1)) {
      for (int life = 0; life < 3; life++) {
        long before = endedJobs(name);
        Process workers = ShopWorker.spawn(Shared.instance(life), points.client(), life, queues);
        try {
          eventually().until(() -> endedJobs(name) >= before + 10 || allEnded(name));
        } finally {
          workers.destroyForcibly().onExit().join();
        }
      }
      String url = Shared.database().url();
      Race.run(
          2 * queues.size(),
          i ->
              new ShopWorker(Shared.instance(i), points.client(), url, new Random(i))
                  .work(queues.get(i / 2), () -> allEnded(name)));

      Set<String> completed = orders(name, "completed");
      assertThat(completed).isNotEmpty();
      assertThat(orders(name, "undone")).isNotEmpty().hasSize(ORDERS - completed.size());
      assertThat(Shared.database().column("select id from shop.orders"))
          .containsExactlyInAnyOrderElementsOf(completed);
      assertThat(points.ordersWithPoints()).isEqualTo(completed);
      String units =
          "select (select sum(units) from shop.stock) + (select sum(units) from shop.orders)";
      assertThat(Shared.database().number(units)).isEqualTo(STOCK);
    }
  }

  private static long endedJobs(String name) {
    return Shared.database()
        .number("select count(*) from dibs.ended where queue like ?", name + "-%");
  }

  private static boolean allEnded(String name) {
    return orders(name, "completed").size() + orders(name, "undone").size() == ORDERS;
  }

  private static Set<String> orders(String name, String state) {
    JsonNode listed = Shared.a().call("list-workflows", "name", name, "state", state);
    return Set.copyOf(Trees.texts(listed.get("workflows"), "key"));
  }

  private static String fromPage(String regex) throws IOException {
    Matcher found = Pattern.compile(regex, Pattern.DOTALL).matcher(Files.readString(Path.of(PAGE)));
    assertThat(found.find()).as("%s in %s", regex, PAGE).isTrue();
    return found.group(1);
  }
}
