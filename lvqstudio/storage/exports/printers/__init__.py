"""A graph as ONNX, C, JavaScript or spreadsheet formulas. They know its operations, and nothing of models."""
