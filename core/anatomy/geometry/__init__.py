"""The shapes that body parts are built from."""
