"""Whether a row is unlike anything in training."""
