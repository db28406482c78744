"""Publishing trips and positions without singling anyone out."""
