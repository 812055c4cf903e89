"""Finding the objects in a field of view by their fluorescence, and cutting them out."""
