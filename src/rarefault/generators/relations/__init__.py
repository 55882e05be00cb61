"""Relations between columns that hold in every measured row, and so must hold in new ones."""
