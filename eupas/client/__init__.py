"""The Python client of the service, and what the library's model shares with it."""
