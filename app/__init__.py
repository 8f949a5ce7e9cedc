"""The service: routes, schemas, worker, jobs, cache, settings, map page."""
