"""Motion for any body: gaits, other ways of travelling, and actions, all as values of the control rig."""
