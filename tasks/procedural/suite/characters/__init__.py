"""Letters and digits in a pile."""
