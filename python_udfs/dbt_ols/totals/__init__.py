"""Rows that sum the others, and would be fitted as observations. `verdict` is the way in."""
