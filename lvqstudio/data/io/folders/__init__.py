"""Files that hold one case each: a spectrum, a recording or a document."""
