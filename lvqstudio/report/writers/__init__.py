"""A report as the bytes of a file, in each format."""
