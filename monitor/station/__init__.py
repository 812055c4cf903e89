"""The daemon: sampling, scanning, dispatch, housekeeping and health."""
