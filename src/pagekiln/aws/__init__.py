"""pagekiln on AWS: the ports, filled by its services."""
