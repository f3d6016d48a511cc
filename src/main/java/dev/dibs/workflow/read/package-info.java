/**
 * Reading workflows and their steps.
 *
 * <p>May use: api, db, workflow.
 */
package dev.dibs.workflow.read;
