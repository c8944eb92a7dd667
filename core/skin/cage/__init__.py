"""Builds the cage: a quad mesh whose topology comes from the chains, and its shape from their distance fields."""
