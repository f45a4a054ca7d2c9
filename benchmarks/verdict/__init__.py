"""How often the default standard is wrong, in each direction. Run it as a module."""
