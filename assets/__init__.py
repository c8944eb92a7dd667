"""Data that ships with Beastwright: archetypes, range presets, palettes, icons and the theme."""
