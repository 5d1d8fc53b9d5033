"""The order of the stages, and what is retried."""
