"""`status` and `doctor`: how the home is doing."""
