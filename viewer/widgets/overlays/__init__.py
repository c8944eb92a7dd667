"""What Qt paints over a viewport."""
