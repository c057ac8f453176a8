"""What one Python file or notebook says, read from its syntax tree."""
