"""The Design view, which edits one creature's genes."""
