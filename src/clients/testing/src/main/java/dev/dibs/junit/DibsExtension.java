package dev.dibs.junit;

import dev.dibs.client.Dibs;
import org.junit.jupiter.api.extension.ExtensionContext;
import org.junit.jupiter.api.extension.ParameterContext;
import org.junit.jupiter.api.extension.ParameterResolver;

/**
 * Gives a test's parameters of the types {@link Dibs} and {@link DibsServer} the {@linkplain
 * DibsServer#shared shared server}.
 *
 * <pre>
 * &#64;ExtendWith(DibsExtension.class)
 * class EmailsTest {
 *   &#64;Test
 *   void sends(Dibs dibs) { ... }
 * }
 * </pre>
 */
public final class DibsExtension implements ParameterResolver {
  @Override
  public boolean supportsParameter(ParameterContext parameter, ExtensionContext context) {
    Class<?> type = parameter.getParameter().getType();
    return type == Dibs.class || type == DibsServer.class;
  }

  @Override
  public Object resolveParameter(ParameterContext parameter, ExtensionContext context) {
    DibsServer server = DibsServer.shared();
    return parameter.getParameter().getType() == Dibs.class ? server.client() : server;
  }
}
