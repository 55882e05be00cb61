"""The faults that have a physical name."""

FAULTS = ("healthy", "inner", "outer", "ball", "cage")
# The order at which each defect is struck, and how often in one turn of that order.
# A ball's defect meets the inner and the outer race in turn.
STRUCK_AT = {"outer": ("bpfo", 1), "inner": ("bpfi", 1), "ball": ("bsf", 2), "cage": ("ftf", 1)}
