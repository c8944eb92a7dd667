"""Genes, genomes and ranges, and the sampling and breeding of creatures."""
