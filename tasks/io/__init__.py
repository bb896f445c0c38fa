"""Reading and writing what users hand us: datasets, pictures, videos and archives."""
