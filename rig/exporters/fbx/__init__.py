"""Writes binary FBX 7.4, in centimetres with +Y up."""
