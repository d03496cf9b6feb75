"""The screen that matches a new file to the training file, for a prediction or a test."""
