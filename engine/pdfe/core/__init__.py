"""What every part of the engine builds on."""
