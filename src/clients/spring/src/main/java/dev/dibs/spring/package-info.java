/** Dibs in a Spring Boot application: a client, annotated handlers, and schedules. */
@NullMarked
package dev.dibs.spring;

import org.jspecify.annotations.NullMarked;
