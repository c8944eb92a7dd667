"""Builds the cage: an all-quad mesh whose topology comes from the chains, and whose shape from their distance fields."""
