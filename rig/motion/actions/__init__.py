"""The clips that do not travel, and the postures that they are made of."""
