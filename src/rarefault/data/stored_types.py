"""Where the class of each tag is. Classes may move or be renamed, but a tag never changes."""

TAGS = {
    "columns": "columns.Columns",
    "windowing": "windows.Windowing",
}
