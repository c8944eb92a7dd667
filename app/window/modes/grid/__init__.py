"""The grid, which shows a page of the generation."""
