"""How creatures are drawn. Nothing here is public."""
