"""Reading a later file as the training file was read, and matching its columns, labels and units to those."""
