"""From a Dataset to new examples for it: how many, from which generator, and with which facts."""
