package dev.dibs.api.function;

import dev.dibs.api.Problem;
import dev.dibs.api.Text;
import dev.dibs.api.auth.Caller;
import dev.dibs.api.auth.Requires;
import dev.dibs.api.auth.Scope;
import io.quarkus.funqy.runtime.FunctionInvoker;
import io.quarkus.funqy.runtime.FunctionRecorder;
import io.smallrye.mutiny.Uni;
import jakarta.enterprise.inject.spi.CDI;
import jakarta.inject.Singleton;
import java.lang.reflect.Method;
import java.util.Collection;
import java.util.Collections;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.TreeMap;
import java.util.concurrent.ConcurrentHashMap;

/**
 * Every {@code @Funq} function, and Dibs' binding to them. Funqy's own HTTP binding answers GET,
 * hides the cause of bad input and moves each call to a worker thread; its Lambda binding exports
 * only one function.
 */
@Singleton
public class Catalogue {
  /** One function. */
  public record Entry(String name, Scope scope, Class<?> requestType, Method method) {
    /** A function takes its request, and may take the caller after it. */
    Uni<?> invoke(Object request, Caller caller) {
      Object bean =
          BEANS.computeIfAbsent(
              method.getDeclaringClass(), type -> CDI.current().select(type).get());
      try {
        return (Uni<?>)
            (method.getParameterCount() == 1
                ? method.invoke(bean, request)
                : method.invoke(bean, request, caller));
      } catch (ReflectiveOperationException e) {
        return Uni.createFrom().failure(Objects.requireNonNullElse(e.getCause(), e));
      }
    }
  }

  /** Made at a function's first call, so that a start makes only the beans that it needs. */
  private static final Map<Class<?>, Object> BEANS = new ConcurrentHashMap<>();

  private final Map<String, Entry> entries = new TreeMap<>();

  public Catalogue() {
    // Funqy finds the functions at build time, and has no public list of them.
    for (FunctionInvoker function : FunctionRecorder.registry.invokers()) {
      Method method = function.getMethod();
      method.setAccessible(true);
      Requires requires = method.getAnnotation(Requires.class);
      Scope scope = requires == null ? Scope.ADMIN : requires.value();
      entries.put(
          function.getName(),
          new Entry(function.getName(), scope, method.getParameterTypes()[0], method));
    }
  }

  public Optional<Entry> find(String name) {
    return Optional.ofNullable(entries.get(name));
  }

  public Entry require(String name) {
    Entry entry = entries.get(name);
    if (entry == null) {
      String hint =
          Text.nearest(name, entries.keySet())
              .map(near -> "did you mean " + near + "?")
              .orElse("/q/openapi lists the functions");
      throw Problem.notFound("there is no function '" + Text.excerpt(name) + "'; " + hint);
    }
    return entry;
  }

  public Collection<Entry> all() {
    return Collections.unmodifiableCollection(entries.values());
  }
}
