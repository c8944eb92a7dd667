"""Learns what an artist likes, and breeds toward it."""
