package dev.dibs.team;

import static dev.dibs.testing.Trees.arr;
import static dev.dibs.testing.Trees.obj;
import static dev.dibs.testing.Trees.text;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.core.JsonPointer;
import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ArrayNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.dibs.api.json.Page;
import dev.dibs.ledger.Account;
import dev.dibs.openapi.OpenApi;
import dev.dibs.team.TeamCases.Case;
import dev.dibs.testing.Client;
import dev.dibs.testing.Reply;
import dev.dibs.testing.Shared;
import dev.dibs.testing.Trees;
import dev.dibs.testing.process.Instance;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeSet;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/** A key with every scope and a prefix, against every function and every way in over HTTP. */
class TeamKeysIT {
  private static final String PREFIX = "tk%_\\.";

  /**
   * What the prefix would match as a pattern or in another case, and names to either side of it.
   */
  private static final List<Team> OTHERS =
      Stream.of("tk-wide.", "tk%-\\.", "tk%_.", "TK%_\\.", "tk%_\\", "tk%_\\/")
          .map(prefix -> Team.create(prefix + "OTHER"))
          .toList();

  private static final Team OWN = Team.create(PREFIX);
  private static final Instance SERVER =
      Instance.start(
          Shared.database(),
          "DIBS_TICK",
          "off",
          "DIBS_API_KEYS",
          "team:admin@"
              + PREFIX
              + ",busy:admin@busy/,reader:read@"
              + PREFIX
              + ",def:read@def,ships:admin@ships/,clerk:ledger@ships/");

  private final Client team = SERVER.withKey("team");

  enum Way {
    HTTP,
    BINARY_EVENT,
    STRUCTURED_EVENT;

    Reply send(Client client, String function, JsonNode request) {
      ObjectNode event =
          obj(
              "specversion",
              "1.0",
              "source",
              "/t",
              "id",
              Shared.name("e"),
              "type",
              "dibs." + function);
      return switch (this) {
        case HTTP -> client.send(function, request);
        case BINARY_EVENT -> withAttributes(client, event).request("POST", "/", bytes(request));
        case STRUCTURED_EVENT ->
            client
                .withHeader("Content-Type", "application/cloudevents+json")
                .request("POST", "/", bytes(event.set("data", request)));
      };
    }
  }

  @AfterAll
  static void stop() {
    SERVER.close();
  }

  @Test
  void everyFunctionHasACaseAndEveryFieldOfTextIsAccountedFor() {
    JsonNode document = OpenApi.generate();
    Set<String> functions = new TreeSet<>(TeamCases.CLOSED);
    Set<String> tried = new TreeSet<>();
    for (Case one : TeamCases.all()) {
      functions.add(one.function());
      placeholders(one.request(), "$#")
          .keySet()
          .forEach(at -> tried.add(one.function() + at.replaceAll("/\\d+", "").replace('/', '.')));
    }

    Set<String> served = new TreeSet<>();
    Set<String> texts = new TreeSet<>();
    for (Map.Entry<String, JsonNode> path : document.get("paths").properties()) {
      String function = path.getKey().substring(1);
      JsonNode schema = path.getValue().at("/post/requestBody/content/application~1json/schema");
      if (function.matches("[a-z-]+")) {
        served.add(function);
        if (!TeamCases.CLOSED.contains(function)) {
          addTextFields(document, schema, function, texts);
        }
      }
    }

    assertThat(functions).containsExactlyElementsOf(served);
    assertThat(texts.stream().filter(TeamCases.NAMES_NOTHING.asMatchPredicate().negate()))
        .containsExactlyElementsOf(tried);
  }

  @Test
  void aTransferIsCorrectedOnlyByAKeyThatReachesBothSidesAndBackdatedOnlyByAnAdmin() {
    Account own = new Account(SERVER.withKey("ships"), "ships/cargo");
    own.post("buy 2 A at 1");
    own.correct(text(own.transfer("1 A to B").ok(), "id"), "void", true).ok();
    new Account(SERVER.withKey("clerk"), own.name())
        .transfer("1 A to B", "backdate", true, "reason", "late")
        .assertProblem(403, "forbidden", "admin");

    ObjectNode to = Account.fresh().request("token", "A");
    JsonNode across =
        Shared.a()
            .call("post-transfer", "from", own.request("token", "A"), "to", to, "quantity", 1);
    own.correct(text(across, "id"), "void", true).assertProblem(403, "forbidden", "another team");
    assertThat(own.amount("A")).isEqualTo("1");
  }

  @ParameterizedTest
  @EnumSource
  void anotherTeamsNameOrIdInAnyFieldIsRefusedAndNothingIsWritten(Way way) {
    String before = everything();
    int turn = way.ordinal();
    for (Case one : TeamCases.all()) {
      for (Map.Entry<String, String> field : placeholders(one.request(), "$#").entrySet()) {
        Team other = OTHERS.get(turn++ % OTHERS.size());
        JsonNode own = filled(one.request(), OWN);
        Reply reply =
            way.send(team, one.function(), with(own, field.getKey(), other.fill(field.getValue())));

        String where = one.function() + field.getKey() + ": " + reply;
        assertThat(reply.body()).as(where).doesNotContain("OTHER");
        if (field.getValue().startsWith("$")) {
          String path = field.getKey().replaceAll("/(\\d+)", "[$1]").replace('/', '.').substring(1);
          assertThat(reply.status()).as(where).isEqualTo(403);
          assertThat(reply.json().get("detail").asText()).startsWith(path + " must start with");
        } else {
          Reply madeUp = way.send(team, one.function(), with(own, field.getKey(), "999999999999"));
          assertThat(reply.code()).as(where).isEqualTo("not_found");
          assertThat(reply.body()).isEqualTo(madeUp.body());
        }
      }
    }
    for (String function : TeamCases.CLOSED) {
      way.send(team, function, obj()).assertProblem(403, "forbidden", function);
    }
    assertThat(everything()).isEqualTo(before);
  }

  @Test
  void aTeamCanDoAllOfItWithItsOwn() {
    Team busy = Team.create("busy/");
    for (Case one : TeamCases.all()) {
      Reply reply = SERVER.withKey("busy").send(one.function(), filled(one.request(), busy));
      // Some find that an earlier one has spent the receipt, or left their thing in another state.
      assertThat(reply.code())
          .as("%s: %s", one.function(), reply)
          .isIn("", "claim_lost", "wrong_state");
    }
  }

  @Test
  void theDefaultAccountIsANameLikeAnyOther() {
    int tried = 0;
    for (Case one : TeamCases.all()) {
      for (String at : placeholders(one.request(), "$").keySet()) {
        if (at.endsWith("/account") && !one.function().equals("verify-ledger")) {
          JsonNode request = filled(one.request(), OWN);
          ObjectNode holder = (ObjectNode) request.at(JsonPointer.compile(at).head());
          holder.putNull("account");
          team.send(one.function(), request)
              .assertProblem(403, "forbidden", "account must be given");
          holder.remove("account");
          team.send(one.function(), request)
              .assertProblem(403, "forbidden", "account must be given");
          tried++;
        }
      }
    }
    assertThat(tried).isGreaterThanOrEqualTo(9);
    team.send("list-balances", "").assertProblem(403, "forbidden");
    SERVER.withKey("def").call("list-balances");
  }

  @Test
  void aNameIsCheckedAsItIsReadHoweverItIsWritten() {
    team.send("enqueue", "\uFEFF{\"qu\\u0065ue\": \"other\"}").assertProblem(403, "forbidden");
    team.send("enqueue", "{\"queue\": " + arr(OWN.name()).get(0) + ", \"queue\": \"other\"}")
        .assertInvalid("repeated");
    team.call("enqueue", "payload", obj("queue", "other", "push", 1), "queue", OWN.fill("$y"));
  }

  @Test
  void anEventBecomesAJobOnlyInItsOwnQueues() {
    Client sender =
        withAttributes(team, obj("specversion", "1.0", "source", "/t", "id", "1", "type", "t"));

    sender.request("POST", "/events/other", bytes("{}")).assertProblem(403, "forbidden", "queue");
    assertThat(sender.request("POST", "/events/tk%25_%5C.y", bytes("{}")).status()).isEqualTo(202);
  }

  @Test
  void pushAndMetricsAreClosedAndScopesStillCount() {
    for (JsonNode push :
        List.of(
            obj("url", "http://127.0.0.1/hook", "secret", "whsec_" + "A".repeat(32)),
            arr((Object) null).get(0))) {
      team.send("set-queue", "queue", OWN.name(), "push", push)
          .assertProblem(403, "forbidden", "push");
    }
    team.get("/q/metrics").assertProblem(403, "forbidden", "metrics");
    SERVER
        .withKey("reader")
        .send("enqueue", "queue", OWN.name())
        .assertProblem(403, "forbidden", "scope");
    assertThat(SERVER.withKey("reader").call("get-key"))
        .isEqualTo(obj("scopes", arr("read"), "prefix", PREFIX, "fingerprint", "3d0941964aa3ebdc"));
  }

  @Test
  void aListHasOnlyItsOwnFromTheFirstPageOnWhateverItsFilterOrCursor() {
    String lists =
        """
        list-queues    queues    queue   {}
        list-queues    queues    queue   {prefix: 'tk'}
        list-jobs      jobs      queue   {}
        list-jobs      jobs      queue   {state: 'completed'}
        list-jobs      jobs      queue   {state: 'running'}
        list-jobs      jobs      queue   {group: 'shared-group'}
        list-jobs      jobs      queue   {executor: 'every-teams-worker'}
        list-jobs      jobs      queue   {search: 'needle'}
        list-schedules schedules name    {}
        list-schedules schedules name    {prefix: 'tk'}
        list-workflows workflows name    {}
        list-workflows workflows name    {key: 'k'}
        list-workflows workflows name    {state: 'running'}
        list-accounts  accounts  account {}
        list-accounts  accounts  account {prefix: 'tk'}
        """;
    for (String[] list : lists.lines().map(line -> line.split(" +", 4)).toList()) {
      ObjectNode request = (ObjectNode) Trees.json(list[3]);
      assertThat(Trees.texts(team.call(list[0], request).get(list[1]), list[2]))
          .as("%s %s", list[0], request)
          .isNotEmpty()
          .allMatch(name -> name.startsWith(PREFIX));
      for (String sortKey : List.of("", "A", OTHERS.get(0).name(), "tk%_\\.~", "999999999999")) {
        Reply reply = team.send(list[0], request.put("cursor", Page.cursor(sortKey)));
        assertThat(reply.status()).isIn(200, 400);
        assertThat(
                reply.status() == 200
                    ? Trees.texts(reply.json().get(list[1]), list[2])
                    : List.<String>of())
            .as("%s %s", list[0], request)
            .allMatch(name -> name.startsWith(PREFIX));
      }
    }
    assertThat(team.call("list-queues", "prefix", "tk-").get("queues")).isEmpty();
    assertThat(team.call("list-accounts", "prefix", "tk-").get("accounts")).isEmpty();
    assertThat(team.call("list-schedules", "limit", 1).path("cursor").asText("")).isEmpty();
  }

  @Test
  void activityAndVerificationCoverOnlyItsOwn() {
    JsonNode all = team.call("get-activity");
    assertThat(all.findValues("completed").stream().mapToInt(JsonNode::asInt).sum()).isOne();

    assertThat(team.call("verify-ledger"))
        .isEqualTo(team.call("verify-ledger", "account", OWN.name()));
    // A cursor in the middle of another's position, whose recount would then differ from its
    // balance.
    for (Team other : OTHERS) {
      String forged = String.join("\n", other.name(), "T", "0", "0", "", "", "7", "7", "7", "7");
      Reply reply = team.send("verify-ledger", "cursor", Page.cursor(forged));
      assertThat(reply.status()).isIn(200, 400);
      assertThat(reply.body()).doesNotContain("OTHER");
    }
  }

  /** A digest of every row that a refused call could have made or changed. */
  private static String everything() {
    List<String> tables = new ArrayList<>();
    for (String table :
        "queue job ready claim ended schedule workflow transaction".split(" ", -1)) {
      tables.add("select t::text from dibs." + table + " t where t::text ~* 'tk[-%]'");
    }
    tables.add("select t::text from dibs.correction t");
    return Shared.database()
        .text(
            "select md5(string_agg(r, '' order by r)) from ("
                + String.join(" union all ", tables)
                + ") rows (r)");
  }

  private static void addTextFields(
      JsonNode document, JsonNode schema, String path, Set<String> found) {
    if (schema.has("$ref")) {
      addTextFields(document, document.at(schema.get("$ref").asText().substring(1)), path, found);
    } else if (schema.has("items")) {
      addTextFields(document, schema.get("items"), path, found);
    } else if (schema.path("type").toString().matches("\"string\"|\\[\"string\",\"null\"]")
        && !schema.has("enum")
        && !schema.has("format")) {
      found.add(path);
    }
    schema.path("anyOf").forEach(option -> addTextFields(document, option, path, found));
    schema
        .path("properties")
        .properties()
        .forEach(
            field -> addTextFields(document, field.getValue(), path + "." + field.getKey(), found));
  }

  /** The texts that start with one of the marks, by their JSON pointers. */
  private static Map<String, String> placeholders(JsonNode node, String marks) {
    Map<String, String> found = new LinkedHashMap<>();
    if (node.isTextual() && marks.indexOf(node.asText().charAt(0)) >= 0) {
      found.put("", node.asText());
    }
    Map<String, JsonNode> parts = new LinkedHashMap<>();
    node.properties().forEach(field -> parts.put(field.getKey(), field.getValue()));
    for (int i = 0; node.isArray() && i < node.size(); i++) {
      parts.put(Integer.toString(i), node.get(i));
    }
    parts.forEach(
        (name, part) ->
            placeholders(part, marks).forEach((at, text) -> found.put("/" + name + at, text)));
    return found;
  }

  private static JsonNode filled(JsonNode template, Team team) {
    JsonNode request = template.deepCopy();
    for (Map.Entry<String, String> field : placeholders(template, "$#@").entrySet()) {
      request = with(request, field.getKey(), team.fill(field.getValue()));
    }
    return request;
  }

  private static JsonNode with(JsonNode request, String at, String value) {
    JsonNode copy = request.deepCopy();
    JsonPointer pointer = JsonPointer.compile(at);
    if (copy.at(pointer.head()) instanceof ArrayNode array) {
      array.set(pointer.last().getMatchingIndex(), value);
    } else {
      ((ObjectNode) copy.at(pointer.head())).put(pointer.last().getMatchingProperty(), value);
    }
    return copy;
  }

  private static Client withAttributes(Client client, ObjectNode attributes) {
    for (Map.Entry<String, JsonNode> attribute : attributes.properties()) {
      client = client.withHeader("ce-" + attribute.getKey(), attribute.getValue().asText());
    }
    return client;
  }

  private static byte[] bytes(Object text) {
    return text.toString().getBytes(UTF_8);
  }
}
