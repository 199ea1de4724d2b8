"""A graph file becomes verdicts, through the generated validators."""
