"""Loads generated validators, from a tree or rendered in memory, and gives them configs."""
