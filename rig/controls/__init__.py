"""The control rig. Each kind of part declares its controls and solves all of its chains at once."""
