"""How much of each page is read, and where the pages contradict each other."""
