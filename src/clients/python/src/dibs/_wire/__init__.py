"""Calls to Dibs: values, HTTP, retries and traces."""
