"""The methods. Each sentence is said only of a run of which it is true."""

from lvqstudio.report.methods.paragraphs import methods_paragraphs

__all__ = ["methods_paragraphs"]
