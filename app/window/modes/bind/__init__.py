"""The Bind view, and fitting to a reference."""
