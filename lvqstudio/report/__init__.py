"""A run as a PDF, Word or HTML document."""
