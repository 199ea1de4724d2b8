"""One self-contained HTML page of ops against backends."""
