"""Draws a stage."""
