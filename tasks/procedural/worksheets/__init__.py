"""Thirteen sparse families in one house style, which cover the five kinds of answer."""
