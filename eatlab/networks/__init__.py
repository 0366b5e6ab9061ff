"""Graphs of processes inside a unit, and graphs of interaction among fields."""
