"""Procedural gaits and actions for any body, as values of the control rig."""
