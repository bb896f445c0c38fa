"""Align and measure a whole batch of outputs on a torch device. Three rules keep that quick on a GPU:

- Nothing branches on a tensor's value, so nothing waits. Loops have fixed lengths, and flag what they leave unsettled.
- Nothing is float64, which MPS lacks, or of the default type, which a trainer may have changed.
- Matrix products only make steps and small offsets, never positions, since TF32 keeps three digits.

Arrays of different sizes lie in the top left corner of one tensor. The first axis is always the batch.
"""
