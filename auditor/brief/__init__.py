"""What an independent author needs to write properties for a patch, without its code or its tests."""
