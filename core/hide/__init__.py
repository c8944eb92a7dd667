"""The detail of a realistic skin: its coverings, and cards of fur and feathers."""
