"""Spectra as curves and as regions, and the cases that lie far from the others."""
