"""Folders, tables and matrices as items with contents. Sources are only ever read."""
