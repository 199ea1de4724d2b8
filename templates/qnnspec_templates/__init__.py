"""The Jinja templates that qnnspec renders."""
