/**
 * The catalogue of functions, and the dispatch that every way in goes through.
 *
 * <p>May use: api.
 */
package dev.dibs.api.function;
