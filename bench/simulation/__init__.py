"""Coverage, width, power and false claims, measured through the library's public calls."""
