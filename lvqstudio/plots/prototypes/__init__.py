"""What a prototype or a case looks like."""
