"""Where freshly rolled creatures come from."""
