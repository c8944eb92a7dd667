"""The windows that show a pool's family tree and statistics."""
