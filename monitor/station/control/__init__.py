"""What a station can be told to do. Each order is a row, which the daemon follows."""
