"""The pictures of a lesson."""
