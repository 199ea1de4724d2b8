"""A specification becomes files, through the templates."""
