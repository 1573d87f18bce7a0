"""A collection on disk: Lance tables and a small manifest. docs/collections.md gives the format."""
