"""Each column on its own: its values by class, and how well it tells the classes apart."""
