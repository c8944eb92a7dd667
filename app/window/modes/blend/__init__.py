"""The Blend view, which interpolates between two creatures."""
