"""Keys compiled to probes, and measurements of whole batches at those probes, written once for NumPy and torch.

Measuring never branches on a value and never looks at one output alone, so a device runs it without waiting.
"""
