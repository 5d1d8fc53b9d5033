"""Measurements. Each compares pagekiln with a baseline in the same run."""
