"""Frozen types, and the stored form of a release."""
