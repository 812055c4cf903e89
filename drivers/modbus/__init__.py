"""A trap whose controller speaks Modbus TCP or RTU."""
