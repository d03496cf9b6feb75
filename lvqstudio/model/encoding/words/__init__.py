"""Free text as a feature, beside numbers and categories."""
