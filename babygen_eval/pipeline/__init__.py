"""What the commands and the Python API do. This is the only place that joins the steps."""
