"""The simulated instrument: thin devices over a pure specimen."""
