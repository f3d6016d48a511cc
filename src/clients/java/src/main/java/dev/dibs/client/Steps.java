package dev.dibs.client;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.dibs.client.wire.Json;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * The steps that are open in one attempt: what each is called, and which effects go with it. An
 * effect is a follow-up, a post or a spawned step.
 *
 * <p>A name is counted within the enclosing step only. So when a retry skips a step that is done,
 * and with it the steps inside, every later step still gets the name that it had the first time.
 */
final class Steps {
  /** An open step, or the handler itself, which encloses them all. */
  static final class Scope {
    private final @Nullable Scope outer;
    private final String givenName;
    private final String numberedName;
    private final ObjectNode effects = Json.object();
    private final Set<String> openInside = new HashSet<>();
    private final Set<String> doneInside = new HashSet<>();
    private final Map<String, Integer> lastNumbers = new HashMap<>();

    private Scope(@Nullable Scope outer, String givenName, String numberedName) {
      this.outer = outer;
      this.givenName = givenName;
      this.numberedName = numberedName;
    }

    /** The name of its checkpoint, such as {@code order#2/send}. */
    String name() {
      return String.join("/", path());
    }

    boolean isOutermost() {
      return path().size() == 1;
    }

    private List<String> path() {
      return outer == null
          ? List.of()
          : Stream.concat(outer.path().stream(), Stream.of(numberedName)).toList();
    }
  }

  private final Scope handler = new Scope(null, "", "");

  /** The innermost scope of the handler's thread, and of each other thread that has run a step. */
  private final Map<Thread, Scope> innermost = new HashMap<>();

  private final Map<String, List<String>> pathOfName = new HashMap<>();
  private boolean aStepThrew;

  /** Made on the handler's thread. */
  Steps() {
    innermost.put(Thread.currentThread(), handler);
  }

  /** Opens a step inside this thread's innermost. */
  synchronized Scope open(String name) {
    Scope outer = innermost.getOrDefault(Thread.currentThread(), handler);
    if (!outer.openInside.add(name)) {
      throw new IllegalStateException(
          "two calls of the step \"%s\" overlap, so a retry could not tell them apart. Give each its own name."
              .formatted(name));
    }
    // The handler may itself use a name such as send#2, which is then passed over.
    int number = outer.lastNumbers.getOrDefault(name, 1);
    while (outer.doneInside.contains(numbered(name, number))) {
      number++;
    }
    outer.lastNumbers.put(name, number);
    Scope step = new Scope(outer, name, numbered(name, number));
    innermost.put(Thread.currentThread(), step);
    return step;
  }

  /** Whether another step has had its name, as {@code a/b} and {@code b} inside {@code a} do. */
  synchronized boolean clashes(Scope step) {
    return !pathOfName.computeIfAbsent(step.name(), name -> step.path()).equals(step.path());
  }

  /** Only a step that got a value uses up its name. One that threw can be called again. */
  synchronized void close(Scope step, boolean gotValue) {
    Scope outer = step.outer == null ? handler : step.outer;
    outer.openInside.remove(step.givenName);
    if (gotValue) {
      outer.doneInside.add(step.numberedName);
    } else {
      aStepThrew = true;
    }
    innermost.put(Thread.currentThread(), outer);
  }

  synchronized boolean anyIsOpen() {
    return !handler.openInside.isEmpty();
  }

  /**
   * Notes the steps and effects from here on. Ask the supplier when that work ends: what it gives
   * drops those effects, and makes the same calls replay those steps.
   */
  synchronized Supplier<Runnable> recording() {
    Scope scope = innermost.getOrDefault(Thread.currentThread(), handler);
    Set<String> doneBefore = Set.copyOf(scope.doneInside);
    ObjectNode before = effectsOf(scope);
    return () -> {
      synchronized (this) {
        Set<String> done = new HashSet<>(scope.doneInside);
        done.removeAll(doneBefore);
        ObjectNode after = effectsOf(scope);
        return () -> takeBack(scope, done, before, after);
      }
    };
  }

  private synchronized void takeBack(
      Scope scope, Set<String> done, ObjectNode before, ObjectNode after) {
    scope.doneInside.removeAll(done);
    scope.lastNumbers.clear();
    for (Map.Entry<String, JsonNode> made : after.properties()) {
      String field = made.getKey();
      var effects = scope.effects.withArrayProperty(field);
      for (int i = made.getValue().size() - 1; i >= before.path(field).size(); i--) {
        effects.remove(i);
      }
      if (effects.isEmpty()) {
        scope.effects.remove(field);
      }
    }
  }

  synchronized void addEffect(String field, JsonNode effect) {
    Scope scope = innermost.get(Thread.currentThread());
    (scope == null ? scopeOfAHelper() : scope).effects.withArrayProperty(field).add(effect);
  }

  /** The fields {@code enqueue}, {@code post} and {@code spawn} of a step's checkpoint. */
  synchronized ObjectNode effectsOf(Scope step) {
    return step.effects.deepCopy();
  }

  /** The same fields for the completion: the effects that were made outside every step. */
  ObjectNode effectsOfHandler() {
    return effectsOf(handler);
  }

  /** Whether there are effects that no checkpoint has stored. */
  synchronized boolean hasUnstoredEffects() {
    for (Scope scope : innermost.values()) {
      for (Scope open = scope; open != null; open = open.outer) {
        if (!open.effects.isEmpty()) {
          return true;
        }
      }
    }
    return false;
  }

  /**
   * A thread that runs no steps of its own is taken to work for the step that is open. Once a step
   * has thrown, the thread may be left over from it, and a repeat would double its effect.
   */
  private Scope scopeOfAHelper() {
    var open = innermost.values().stream().filter(scope -> !scope.equals(handler)).toList();
    if (aStepThrew || open.size() > 1) {
      throw new IllegalStateException(
          (aStepThrew ? "a step has thrown" : "steps are open on several threads")
              + ", so call job.enqueue, job.post and job.spawn on the thread of the step or handler"
              + " that they belong to");
    }
    return open.isEmpty() ? handler : open.get(0);
  }

  private static String numbered(String name, int number) {
    return number == 1 ? name : name + "#" + number;
  }
}
