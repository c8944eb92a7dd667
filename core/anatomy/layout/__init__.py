"""Balances a body, and keeps its limbs apart."""
