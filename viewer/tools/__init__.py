"""The geometry of handles and gizmos. Nothing here imports Qt."""
