"""The Qt widgets that show creatures."""
