"""Spectra on the Data page."""
