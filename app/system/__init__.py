"""What the app needs from the operating system."""
