"""Batches: a file of rows becomes a document for each row or group of rows."""
