"""The web server for rating. Only `addresses`, `middleware`, `routes` and `server` need the `crowd` extra."""
