"""The server that people rate creatures on. Only `hosting` and `report` work without the `crowd` extra."""
