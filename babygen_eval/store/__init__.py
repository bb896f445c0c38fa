"""What is kept on disk: results, reviews, generation records, the layout of their folders, and locks."""
