"""The render stage: a template and data become HTML, in a worker process that can be killed."""
