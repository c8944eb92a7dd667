"""Breeding toward a brief by the ratings of many people."""
