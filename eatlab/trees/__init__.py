"""Efficiency Analysis Trees, their forests and their boosted sums."""
