"""Exercises on a fitted tree, which check an answer and explain a mistake."""
