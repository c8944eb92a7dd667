"""Grows a Body from a genome, one module for each kind of part."""
