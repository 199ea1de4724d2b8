"""Compares two releases' models, sorts each change by its effect, and reports them."""
