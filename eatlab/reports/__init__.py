"""Results side by side, checked, exported and saved."""
