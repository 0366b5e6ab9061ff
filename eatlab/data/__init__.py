"""Checked tables, settings and the files that the package carries."""
