"""A model's decision, described once as operations on vectors. The modules in `printers` write it for each target."""
