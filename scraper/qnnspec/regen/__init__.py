"""`regen`: scrapes pages, renders a tree, and writes it without losing anything."""
