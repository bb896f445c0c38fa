"""How work is run, whatever the work: processes, Ray, shards, HTTP with retries, and secrets."""
