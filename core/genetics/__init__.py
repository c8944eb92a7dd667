"""Genes, genomes, ranges, and the making of new creatures from them."""
