"""Partial frontiers, the effect of circumstances, intervals and tests."""
