"""One module for each type of body part."""
