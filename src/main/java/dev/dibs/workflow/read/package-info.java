/**
 * Reading workflows and their steps.
 *
 * <p>May use: api, db, job, workflow.
 */
package dev.dibs.workflow.read;
