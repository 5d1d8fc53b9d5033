"""Fetching on a document's behalf, under the operator's address rules."""
