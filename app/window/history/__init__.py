"""The windows that look over a whole pool."""
