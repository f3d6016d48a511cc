package dev.dibs.spring;

import com.fasterxml.jackson.databind.ObjectMapper;
import dev.dibs.client.Dibs;
import dev.dibs.client.Transactions;
import io.micrometer.core.instrument.MeterRegistry;
import io.opentelemetry.api.OpenTelemetry;
import java.util.function.Consumer;
import org.springframework.beans.factory.ObjectProvider;
import org.springframework.boot.autoconfigure.AutoConfiguration;
import org.springframework.boot.autoconfigure.condition.ConditionalOnBooleanProperty;
import org.springframework.boot.autoconfigure.condition.ConditionalOnClass;
import org.springframework.boot.autoconfigure.condition.ConditionalOnMissingBean;
import org.springframework.boot.context.properties.EnableConfigurationProperties;
import org.springframework.context.ConfigurableApplicationContext;
import org.springframework.context.annotation.Bean;
import org.springframework.context.annotation.Configuration;
import org.springframework.context.annotation.Import;
import org.springframework.core.annotation.Order;
import tools.jackson.databind.json.JsonMapper;

/** Gives the application a {@link Dibs}, and a worker for its annotated methods. */
@AutoConfiguration
@EnableConfigurationProperties(DibsProperties.class)
@Import({DibsHealth.Boot3.class, DibsHealth.Boot4.class})
public class DibsAutoConfiguration {
  /** A setting of the client that needs a library which the application may not have. */
  interface ClientSetting extends Consumer<Dibs.Builder> {}

  @Bean
  @ConditionalOnMissingBean
  Dibs dibs(
      DibsProperties properties,
      ObjectProvider<ObjectMapper> mapper,
      ObjectProvider<Transactions> transactions,
      ObjectProvider<ClientSetting> settings) {
    Dibs.Builder builder =
        Dibs.builder()
            .url(properties.url())
            .apiKey(properties.apiKey())
            .retryFor(properties.retryFor());
    mapper.ifUnique(builder::mapper);
    transactions.ifAvailable(builder::joinTransactions);
    settings.orderedStream().forEach(setting -> setting.accept(builder));
    return builder.build();
  }

  @Bean
  @ConditionalOnMissingBean
  @ConditionalOnBooleanProperty(name = "dibs.join-transactions", matchIfMissing = true)
  Transactions dibsTransactions() {
    return new SpringTransactions();
  }

  @Bean
  static TransactionWatcher dibsTransactionWatcher() {
    return new TransactionWatcher();
  }

  @Bean
  @ConditionalOnBooleanProperty(name = "dibs.worker.enabled", matchIfMissing = true)
  DibsWorker dibsWorker(
      Dibs dibs, DibsProperties properties, ConfigurableApplicationContext context) {
    return new DibsWorker(dibs, properties, context);
  }

  @Configuration(proxyBeanMethods = false)
  @ConditionalOnClass(JsonMapper.class)
  static class Jackson3 {
    @Bean
    ClientSetting dibsJsonMapper(ObjectProvider<JsonMapper> mapper) {
      return builder -> mapper.ifUnique(found -> builder.codec(new Jackson3Codec(found)));
    }
  }

  @Configuration(proxyBeanMethods = false)
  @ConditionalOnClass(OpenTelemetry.class)
  static class Traces {
    @Bean
    ClientSetting dibsOpenTelemetry(ObjectProvider<OpenTelemetry> openTelemetry) {
      return builder -> openTelemetry.ifUnique(builder::openTelemetry);
    }
  }

  @Configuration(proxyBeanMethods = false)
  @ConditionalOnClass(MeterRegistry.class)
  static class Timers {
    @Bean
    @Order(0)
    DibsWorkerCustomizer dibsTimers(ObjectProvider<MeterRegistry> registry) {
      return worker -> registry.ifUnique(found -> worker.use(new HandlerTimer(found)));
    }
  }
}
