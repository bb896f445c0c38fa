"""The figures of results folders: accuracy, intervals, paired tests and agreement. Nothing is rendered here."""
