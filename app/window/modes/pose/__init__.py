"""The Pose view: its viewport, its control panel and its timeline."""
