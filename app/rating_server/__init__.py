"""The server that people rate creatures on. Only `addresses`, `guard`, `routes` and `server` need the `crowd` extra."""
