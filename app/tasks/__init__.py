"""Slow work that runs in worker processes, for the window and the command line alike."""
