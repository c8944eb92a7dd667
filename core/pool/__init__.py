"""The SQLite file that keeps creatures and generations."""
