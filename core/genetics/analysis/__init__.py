"""Measurements of genomes, for searching and comparing."""
