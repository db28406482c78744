"""Turning the cells of chosen columns into numbers, times, positions and labels."""
