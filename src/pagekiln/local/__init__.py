"""pagekiln on one machine: its files, its processes and its server."""
