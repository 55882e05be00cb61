"""Where the class of each tag is. Classes may move or be renamed, but a tag never changes."""

TAGS = {
    "heating-model": "heating.Heating",
    "patterns": "patterns.Patterns",
    "table-features": "table.TableFeatures",
}
