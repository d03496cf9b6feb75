"""Rows and prototypes on a plane, or on the grid of a self-organising map."""
