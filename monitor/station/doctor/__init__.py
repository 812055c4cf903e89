"""`pollenmon doctor`: whether a station is fit to run."""
