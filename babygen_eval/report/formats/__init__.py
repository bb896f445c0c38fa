"""One module for each format. They render tables and documents, and know nothing of what these say."""
