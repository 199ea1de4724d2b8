"""What the stored releases say of an op, a framework's op, an API symbol or a datatype."""
