"""Where the class of each tag is. Classes may move or be renamed, but a tag never changes."""

TAGS = {
    "ddc": "ddc.DDC",
    "source-only": "deep.SourceOnly",
    "maan": "maan.MAAN",
    "tca": "tca.TCA",
}
