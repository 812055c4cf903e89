"""One module per kind of stack file. Each opens a file as a `Recording`, and loads no voxels until asked."""
