package dev.dibs.api.function;

import dev.dibs.api.Problem;
import dev.dibs.api.Text;
import dev.dibs.api.auth.Caller;
import dev.dibs.api.auth.Requires;
import dev.dibs.api.auth.Scope;
import io.quarkus.arc.Arc;
import io.quarkus.arc.ManagedContext;
import io.quarkus.arc.runtime.BeanContainer;
import io.quarkus.funqy.runtime.FunctionConstructor;
import io.quarkus.funqy.runtime.FunctionInvoker;
import io.quarkus.funqy.runtime.FunctionRecorder;
import io.quarkus.funqy.runtime.FunqyServerRequest;
import io.quarkus.funqy.runtime.FunqyServerResponse;
import io.quarkus.funqy.runtime.RequestContext;
import io.quarkus.funqy.runtime.RequestContextImpl;
import io.smallrye.mutiny.Uni;
import jakarta.inject.Singleton;
import java.lang.annotation.Annotation;
import java.util.Collection;
import java.util.Collections;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.TreeMap;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * Every {@code @Funq} function, and Dibs' binding to them. Funqy's own HTTP binding answers GET,
 * hides the cause of bad input and moves each call to a worker thread; its Lambda binding exports
 * only one function.
 */
@Singleton
public class Catalogue {
  /** One function. */
  public record Entry(String name, Scope scope, Class<?> requestType, FunctionInvoker invoker) {
    Uni<?> invoke(Object request, Caller caller) {
      Invocation invocation = new Invocation(request, caller);
      invoker.invoke(invocation, invocation);
      return invocation.getOutput();
    }
  }

  private final Map<String, Entry> entries = new TreeMap<>();

  static {
    FunctionConstructor.CONTAINER = new Beans();
  }

  public Catalogue() {
    for (FunctionInvoker invoker : FunctionRecorder.registry.invokers()) {
      Requires requires = invoker.getMethod().getAnnotation(Requires.class);
      Scope scope = requires == null ? Scope.ADMIN : requires.value();
      entries.put(
          invoker.getName(),
          new Entry(invoker.getName(), scope, (Class<?>) invoker.getInputType(), invoker));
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

  private static final class Invocation implements FunqyServerRequest, FunqyServerResponse {
    private final Object request;
    private final Caller caller;
    private @Nullable Uni<?> output;

    Invocation(Object request, Caller caller) {
      this.request = request;
      this.caller = caller;
    }

    @Override
    public RequestContext context() {
      RequestContext context = new RequestContextImpl();
      context.setContextData(Caller.class, caller);
      return context;
    }

    @Override
    @SuppressWarnings("rawtypes") // as Funqy declares it
    public Object extractInput(Class type) {
      return request;
    }

    @Override
    public Uni<?> getOutput() {
      return Objects.requireNonNull(output);
    }

    @Override
    public void setOutput(Uni<?> output) {
      this.output = output;
    }
  }

  /** Where Funqy gets the beans that hold the functions. */
  private static final class Beans implements BeanContainer {
    @Override
    public <T> T beanInstance(Class<T> type, Annotation... qualifiers) {
      return Arc.container().instance(type, qualifiers).get();
    }

    @Override
    public <T> Factory<T> beanInstanceFactory(Class<T> type, Annotation... qualifiers) {
      T bean = beanInstance(type, qualifiers);
      return () -> () -> bean;
    }

    @Override
    public <T> Factory<T> beanInstanceFactory(
        Supplier<Factory<T>> fallback, Class<T> type, Annotation... qualifiers) {
      return beanInstanceFactory(type, qualifiers);
    }

    @Override
    public ManagedContext requestContext() {
      return Arc.container().requestContext();
    }
  }
}
