"""Model files, stored types and outputs that appear whole."""
