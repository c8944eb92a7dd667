"""The columns of the table that a realistic skin has for its vertices. The viewport and the bake interpolate them."""

ACROSS, ALONG, REGULAR, SCALE = range(4)
"""These are as in `Coordinates`, except that a scale's width is a fraction of the creature's size."""
FACE, LEGS, BACK, BELLY = range(4, 8)
"""Each region has its own tile where its value is over a half."""
OWN_TILE, WEB, BARE, TIP = range(8, 12)
"""A shell has a `Tile` of its own, and the skin has 0. The others are for a membrane, for lips, and along a horn."""
FOLDS, FOLD_PHASE, RIBS, FURROW = range(12, 16)
PLACE, THIN = slice(16, 19), 19
"""The place is the bind position, as a fraction of the creature's size. Light passes through what is thin."""
COLUMNS = 20
