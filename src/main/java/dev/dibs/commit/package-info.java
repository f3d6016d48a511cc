/**
 * The calls that span features in one commit: completing and posting.
 *
 * <p>May use: api, db, job, ledger, workflow.
 */
package dev.dibs.commit;
