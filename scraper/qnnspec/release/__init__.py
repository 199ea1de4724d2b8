"""Stored pages and corrections become the specification of one release."""
