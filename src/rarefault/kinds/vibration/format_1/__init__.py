"""What vibration models of format 1 need in order to answer. Nothing here is fitted any more."""
