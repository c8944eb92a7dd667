"""Crossover, mutation and whole generations."""
