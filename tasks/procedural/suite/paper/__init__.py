"""Paper that is folded and cut, or cut up and put together."""
