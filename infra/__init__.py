"""The CDK stack, one construct a file."""
