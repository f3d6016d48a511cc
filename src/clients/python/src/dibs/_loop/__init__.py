"""One run of a worker: claiming, running handlers, renewing leases and reporting."""
