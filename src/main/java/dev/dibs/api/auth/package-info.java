/**
 * API keys, scopes and callers.
 *
 * <p>May use: api.
 */
package dev.dibs.api.auth;
