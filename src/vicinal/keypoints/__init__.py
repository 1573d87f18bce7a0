"""Local features of pictures."""
