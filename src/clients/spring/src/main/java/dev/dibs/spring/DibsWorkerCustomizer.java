package dev.dibs.spring;

import dev.dibs.client.Worker;

/** A bean that changes the worker before it starts, as by adding middleware or a batch handler. */
@FunctionalInterface
public interface DibsWorkerCustomizer {
  void customize(Worker worker);
}
